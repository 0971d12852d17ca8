"""Magnitude, OBD and OBS each remove one of two weights.

1. Set correlation to 0. Which two pruners now agree?
2. Find the spread at which OBD changes its mind about the weight to remove. Could you have predicted it?
"""

import evonet

page = evonet.lab("surgeon", w1=1.5, w2=1.0, spread=0.5, correlation=0.7)
print(page)
print("Open", page.save("surgeon.html", overwrite=True))
