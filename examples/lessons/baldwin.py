"""The Baldwin effect: evolution with and without learning.

1. Set epochs to 1, and then to 100. When does the learners' error at birth fall most?
2. Nothing that is learnt is inherited. How does it reach the genes?
"""

import evonet

page = evonet.lab("baldwin", epochs=3, generations=20, runs=3, seed=0)
print(page)
print("Open", page.save("baldwin.html", overwrite=True))
