"""A schema's count beside the schema theorem's bound.

1. Compare 11****** with 1******1. Why is one bound so much looser?
2. Set both rates to 0. What is left of the theorem?
3. Set runs to 1. Is the theorem wrong when the count dips below the bound?
"""

import evonet

page = evonet.lab("schemata", schema="11******", crossover_rate=0.7, mutation_rate=0.2, runs=40, seed=0)
print(page)
print("Open", page.save("schemata.html", overwrite=True))
