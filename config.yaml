# The paper's study. docs/settings.md lists every setting.
# A file given with --configfile is merged over this one.

results_dir: results/paper
data_dir: data # archives placed by hand go in data/raw/nuswide and data/raw/mirflickr
datasets: [nuswide, mirflickr]
concepts: [] # to run only some, such as [coral, tree]
seeds: [0]

relevance:
  similarity: cr # mi, mmi, pmi, mpmi or cr
  corpus: brown # or brown_paragraphs, brown_sentences, tags, file
  wordnet: true # add the terms' synonyms

selections: [top_bottom, uniform, gaussian]
uniform: {bins: 20, refill: false}
gaussian: {bins: 20, refill: false, over: score, mean: 0.5, sd: 0.2}

svm:
  q_pos: 5
  q_neg: 1
  kernels: [linear, nonlinear]
  width: 1 # of the non-linear kernels, in mean distances

controls: true # also train the controls, which the paper lacks
baselines: [] # among logistic, neighbour_voting, refined, zero_shot and ceiling
plugins: [] # files with methods of your own: see docs/plugins.md
sweep: {} # for the target `sweep`, such as {svm.q_pos: [1, 2, 5]}

# The concepts' terms are in src/tagsvm/data/official/terms; `terms:` names a file of your own.
nuswide:
  sizes: [2000] # N
  features: {CH: chi2, CORR: chi2, EDH: chi2, WT: rbf, CM55: rbf} # each one's non-linear kernel
mirflickr:
  sizes: [2000, 4000, 6000]
  features: {edge_histogram: rbf}

downloads:
  # Sources to try in order, in place of an archive's built-in ones (docs/data.md explains those).
  # For example {tags.zip: ["https://mirror.example/tags.zip"]}
  sources: {}
