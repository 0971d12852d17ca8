"""The textbook's example: maximise x squared over eight bits.

1. Set mutation_rate to 0 and try five seeds. How often does the search reach 255?
2. Set elite to 1. What can no longer happen to the best string?
"""

import evonet

page = evonet.lab("x-squared", population=4, crossover_rate=1.0, mutation_rate=0.3, elite=0, seed=0)
print(page)
print("Open", page.save("x-squared.html", overwrite=True))
