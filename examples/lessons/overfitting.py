"""The search's own score against held-out error, on labels that are coin flips.

1. Set generations to 0, and then to 60. Which of the three errors moves?
2. Raise rows to 800. What happens to the gap, and why?
"""

import evonet

page = evonet.lab("overfitting", rows=80, columns=50, generations=18, seed=0)
print(page)
print("Open", page.save("overfitting.html", overwrite=True))
