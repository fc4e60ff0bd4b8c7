# Table VIII with a baseline that is trained on another collection's manual labels: see docs/cross-domain.md.
# The features are computed from both collections' pictures, unless both store them.
results_dir: results/cross_domain
datasets: [target]
collections:
  target: {path: data/target, sizes: [500]}
  source: {path: data/source}
cross_domain:
  target: target
  source: source
  features: [colour_histogram, correlogram, edge_histogram, wavelet_texture, colour_moments]
  # The target's concept: the source's label.
  concepts: {bird: birds, car: cars, clouds: clouds, dog: dog, flower: flowers, night: nighttime,
             people: person, sea: ocean, tree: tree}
