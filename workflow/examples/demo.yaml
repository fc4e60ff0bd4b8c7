# `tagsvm study --demo` generates this collection, then runs this study. Nothing is downloaded.
results_dir: results/demo
datasets: [demo]
relevance: {corpus: tags, wordnet: false}
report: {pictures: true}
collections:
  demo:
    path: data/demo
    sizes: [300]
    features: {colour: chi2, shape: rbf}
