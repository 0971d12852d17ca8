"""Kitano's grammar: rules grow the matrix of links from one symbol.

1. Raise hidden to 13. How much do the matrix and the genome grow?
2. Step through the rewrites with R. Which genes could change with no effect at all?
"""

import evonet

page = evonet.lab("grammar", hidden=5, population=10, seed=0)
print(page)
print("Open", page.save("grammar.html", overwrite=True))
