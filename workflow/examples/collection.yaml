# A study of your own collection: docs/collections.md describes the folder.
results_dir: results/mine
datasets: [mine]
seeds: [0, 1, 2, 3, 4]
collections:
  mine:
    path: data/mine
    sizes: [500] # N
    features: {colour_histogram: chi2, edge_histogram: chi2, colour_moments: rbf}
