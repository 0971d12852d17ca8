"""Roulette against rank, with a dominant individual and with a near tie.

1. How small can offset be before roulette spreads the leader faster than rank does?
2. Add selection="tournament:size=2". Which of the two does it resemble?
3. Raise population to 40. Does the leader die out under rank more often, or less?
"""

import evonet

page = evonet.lab("selection", offset=1_000_000, population=10, runs=40, seed=0)
print(page)
print("Open", page.save("selection.html", overwrite=True))
