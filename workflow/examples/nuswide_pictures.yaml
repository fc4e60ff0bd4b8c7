# NUS-WIDE with a feature computed from its pictures, in place of its feature RAR. This is no reproduction.
# Put the pictures' folder, or a link to it, at data/raw/nuswide/images.
results_dir: results/nuswide_pictures
datasets: [nuswide]
nuswide:
  features: {siglip2: rbf, CH: null, CORR: null, EDH: null, WT: null, CM55: null}
baselines: [logistic, neighbour_voting, refined, zero_shot, ceiling]
