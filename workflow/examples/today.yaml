# `make today`: the paper's question, asked of today's features. This is no reproduction.
# MIRFLICKR-25K alone: its odd images are the pool, and its even ones the test set.
results_dir: results/today
datasets: [mirflickr25k]
seeds: [0, 1, 2]
mirflickr25k:
  sizes: [250, 500] # N, for a pool of 12,500
  features: {siglip2: rbf}
baselines: [logistic, neighbour_voting, refined, zero_shot, ceiling]
