# The paper's Table VIII. VIREO-374's models and features cannot be downloaded: see docs/cross-domain.md.
# The paper does not name its 11 common concepts, so check this mapping against the files that you have.
cross_domain:
  target: mirflickr
  models: data/raw/vireo374
  feature_file: data/raw/vireo374/mirflickr_soft500.txt # one line for each of the million images
  concepts:
    baby: Baby_soft500.model
    bird: Birds_soft500.model
    car: Car_soft500.model
    clouds: Clouds_soft500.model
    dog: Dogs_soft500.model
    female: Female_Person_soft500.model
    flower: Flowers_soft500.model
    male: Male_Person_soft500.model
    night: Nighttime_soft500.model
    river: River_soft500.model
    tree: Trees_soft500.model
