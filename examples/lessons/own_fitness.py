import evonet


def knapsack(bits):  # One bit for each item. Try a limit of 10, or a penalty for each kilo too many.
    kilos = sum(bit * size for bit, size in zip(bits, [12, 2, 1, 4, 1, 7, 5, 3], strict=True))
    return sum(bit * value for bit, value in zip(bits, [4, 2, 1, 9, 2, 8, 6, 5], strict=True)) * (kilos <= 15)


if __name__ == "__main__":
    print("Open", evonet.lab(knapsack, length=8).save("knapsack.html", overwrite=True))
