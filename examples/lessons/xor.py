"""Miller's matrix: each bit is a link of a network for XOR.

1. Set hidden to 1 and try a few seeds. Which links must a network then have to solve XOR?
2. Try crossover="uniform". What does neuron-swap keep together that it does not?
"""

import evonet

page = evonet.lab("xor", hidden=2, crossover="neuron-swap", population=10, seed=0)
print(page)
print("Open", page.save("xor.html", overwrite=True))
