# The results printed in Papapanagiotou, Diou and Delopoulos (2015). Only paper.py reads this file.
# A row of `maps` is the SVM's MAP, then MAP, C and D of s-SVM, then those of p-SVM.
nuswide:
  words: # Table I
    concept: coral
    terms: [coral, sea, seabed, marine, sealife, reef]
    words: [coral, sea, ocean, marin, leatherneck, nautic, maritim, reef]
  tag_map: {mi: 0.166, mmi: 0.129, pmi: 0.0418, mpmi: 0.150, cr: 0.2438} # Table II
  fits: # Table III: the divergence for relevant and non-relevant images, then the votes
    gaussian: [0.7053, 0.3845, 39, 2]
    weibull: [0.7147, 0.2159, 28, 24]
    gamma: [0.8143, 0.1848, 14, 55]
  thresholds: [-0.0076, 0.0395, 0.0151, 0.0235, 0.3125] # section 4.3, in its order
  maps:
    2000: # Table IV
      top_bottom:
        linear: [0.0760, 0.0802, 5.5862, 60.4938, 0.0772, 2.6102, 62.9630]
        nonlinear: [0.0829, 0.0789, -5.8440, 33.3333, 0.0812, -2.7296, 56.7901]
      uniform:
        linear: [0.0605, 0.0840, 56.2212, 86.4198, 0.0771, 32.5218, 75.3086]
        nonlinear: [0.0712, 0.0839, 30.5509, 77.7778, 0.0806, 19.5237, 74.0741]
      gaussian:
        linear: [0.0290, 0.0320, 32.5621, 74.0741, 0.0313, 23.8333, 70.3704]
        nonlinear: [0.0382, 0.0405, 32.2053, 69.1358, 0.0412, 26.5280, 66.6667]
mirflickr:
  maps:
    2000: # Table V
      top_bottom:
        linear: [0.1109, 0.1313, 46.0246, 92.8571, 0.1229, 21.3080, 85.7143]
        nonlinear: [0.1254, 0.1362, 14.0110, 71.4286, 0.1324, 9.2340, 64.2857]
      uniform:
        linear: [0.1070, 0.1191, 38.0572, 78.5714, 0.1157, 25.5499, 71.4286]
        nonlinear: [0.1135, 0.1273, 28.7751, 85.7143, 0.1248, 20.5357, 71.4286]
      gaussian:
        linear: [0.0713, 0.0778, 11.5050, 78.5714, 0.0766, 5.3514, 71.4286]
        nonlinear: [0.0783, 0.0702, -8.3344, 28.5714, 0.0754, 1.5586, 42.8571]
    4000: # Table VI
      top_bottom:
        linear: [0.1090, 0.1275, 73.4119, 71.4286, 0.1241, 50.3541, 71.4286]
        nonlinear: [0.1256, 0.1381, 24.6561, 85.7143, 0.1406, 30.2030, 78.5714]
      uniform:
        linear: [0.1123, 0.1255, 50.2851, 71.4286, 0.1193, 39.9371, 64.2857]
        nonlinear: [0.1202, 0.1298, 20.6564, 78.5714, 0.1259, 15.7055, 71.4286]
      gaussian:
        linear: [0.0739, 0.0765, 5.5018, 50.0000, 0.0769, 19.3738, 71.4286]
        nonlinear: [0.0728, 0.0759, -0.7722, 35.7143, 0.0727, 3.4715, 64.2857]
    6000: # Table VII
      top_bottom:
        linear: [0.1071, 0.1308, 95.2771, 78.5714, 0.1210, 63.4586, 64.2857]
        nonlinear: [0.1211, 0.1371, 36.0014, 85.7143, 0.1384, 36.0795, 78.5714]
      uniform:
        linear: [0.1126, 0.1292, 41.9082, 78.5714, 0.1239, 33.2484, 78.5714]
        nonlinear: [0.1219, 0.1311, 15.9130, 85.7143, 0.1324, 16.5582, 78.5714]
      gaussian:
        linear: [0.0743, 0.0716, 7.1019, 42.8571, 0.0771, 16.7360, 64.2857]
        nonlinear: [0.0775, 0.0799, 8.5190, 57.1429, 0.0779, 10.7727, 57.1429]
  cross_domain: # Table VIII
    concepts: 11
    n: 4000
    baseline: 0.0520
    maps:
      top_bottom: [0.2013, 0.2013, 0.2041]
      uniform: [0.1902, 0.1950, 0.1972]
      gaussian: [0.1080, 0.1282, 0.1252]
