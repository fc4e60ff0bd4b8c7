# Where each archive comes from. No result depends on this file, so editing it reruns nothing.
#   size     in bytes, to plan disk space; a generous guess where it is not known
#   pin      the checksum that a download must have
#   pages    where a person can get it, if not from its first source
#   sources  tried in order; docs/data.md explains captures+ and zips+

NUS_WID_Tags.zip:
  size: 100_000_000
  pages:
    - https://huggingface.co/datasets/Lxyhaha/NUS-WIDE
  sources:
    - https://huggingface.co/datasets/Lxyhaha/NUS-WIDE/resolve/main/NUS_WID_Tags.zip
    - captures+https://web.archive.org/cdx/search/cdx?url=http://dl.nextcenter.org/public/nuswide/NUS_WID_Tags.zip
    - captures+https://web.archive.org/cdx/search/cdx?url=https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/NUS_WID_Tags.zip
    - https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/NUS_WID_Tags.zip
    - http://dl.nextcenter.org/public/nuswide/NUS_WID_Tags.zip
    - zips+https://github.com/diaoyong3777/CMR_raw_dataset/releases/download/datasets/CMR_raw_dataset-nuswide.manifest.json

NUS-WIDE.zip:
  size: 100_000_000
  pages:
    - https://huggingface.co/datasets/Lxyhaha/NUS-WIDE
  sources:
    - https://huggingface.co/datasets/Lxyhaha/NUS-WIDE/resolve/main/NUS-WIDE.zip

Groundtruth.zip:
  size: 1_129_480
  pages:
    - https://opendatalab.com/OpenDataLab/NUS-WIDE (may need a login)
    - https://web.archive.org/web/*/http://dl.nextcenter.org/public/nuswide/Groundtruth.zip
  sources:
    - captures+https://web.archive.org/cdx/search/cdx?url=http://dl.nextcenter.org/public/nuswide/Groundtruth.zip
    - captures+https://web.archive.org/cdx/search/cdx?url=https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/Groundtruth.zip
    - https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/Groundtruth.zip
    - http://dl.nextcenter.org/public/nuswide/Groundtruth.zip
    - zips+https://github.com/diaoyong3777/CMR_raw_dataset/releases/download/datasets/CMR_raw_dataset-nuswide.manifest.json

ConceptsList.zip:
  size: 448
  pages:
    - https://opendatalab.com/OpenDataLab/NUS-WIDE (may need a login)
    - https://web.archive.org/web/*/http://dl.nextcenter.org/public/nuswide/ConceptsList.zip
  sources:
    - captures+https://web.archive.org/cdx/search/cdx?url=http://dl.nextcenter.org/public/nuswide/ConceptsList.zip
    - captures+https://web.archive.org/cdx/search/cdx?url=https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/ConceptsList.zip
    - https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/ConceptsList.zip
    - http://dl.nextcenter.org/public/nuswide/ConceptsList.zip
    - zips+https://github.com/diaoyong3777/CMR_raw_dataset/releases/download/datasets/CMR_raw_dataset-nuswide.manifest.json

ImageList.zip:
  size: 5_000_000
  pages:
    - https://opendatalab.com/OpenDataLab/NUS-WIDE (may need a login)
    - https://web.archive.org/web/*/http://dl.nextcenter.org/public/nuswide/ImageList.zip

NUS_WID_Low_Level_Features.rar:
  size: 1_200_000_000
  pages:
    - https://opendatalab.com/OpenDataLab/NUS-WIDE (may need a login)
    - https://web.archive.org/web/*/http://dl.nextcenter.org/public/nuswide/NUS_WID_Low_Level_Features.rar
  sources:
    - captures+https://web.archive.org/cdx/search/cdx?url=http://dl.nextcenter.org/public/nuswide/NUS_WID_Low_Level_Features.rar
    - captures+https://web.archive.org/cdx/search/cdx?url=https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/NUS_WID_Low_Level_Features.rar
    - https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/NUS_WID_Low_Level_Features.rar
    - http://dl.nextcenter.org/public/nuswide/NUS_WID_Low_Level_Features.rar
    - zips+https://github.com/diaoyong3777/CMR_raw_dataset/releases/download/datasets/CMR_raw_dataset-nuswide.manifest.json

tags.zip:
  size: 229_000_000
  sources:
    - https://press.liacs.nl/mirflickr/mirflickr1m.v3b/tags.zip

features_edgehistogram.zip:
  size: 624_048_777
  pin: sha256:d75ed852d8fc28f675860ee9d15793c15b8a9e7bbc50a40a7344d64c8cded90c
  sources:
    - https://press.liacs.nl/mirflickr/mirflickr1m.v3b/features_edgehistogram.zip

mirflickr25k_annotations_v080.zip:
  size: 207_220
  pin: md5:aa0138c79892b1b670184d142380948f
  sources:
    - https://press.liacs.nl/mirflickr/mirflickr25k.v3b/mirflickr25k_annotations_v080.zip
    - zips+https://github.com/diaoyong3777/CMR_raw_dataset/releases/download/datasets/CMR_raw_dataset-mirflickr25k.manifest.json

mirflickr25k.zip:
  size: 3_069_184_257
  pin: md5:a23d0a8564ee84cda5622a6c2f947785
  sources:
    - https://press.liacs.nl/mirflickr/mirflickr25k.v3b/mirflickr25k.zip
    - zips+https://github.com/diaoyong3777/CMR_raw_dataset/releases/download/datasets/CMR_raw_dataset-mirflickr25k.manifest.json

wordnet.zip:
  size: 10_775_600
  pin: md5:b3f38606f626e54c6f060548546f71f0
  sources:
    - https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora/wordnet.zip

brown.zip:
  size: 3_314_357
  pin: sha256:9b275f9b3b95d7bd66ccfb7cd259f445a13bbe5d1f4107aba09fd3e8364bafa6
  sources:
    - https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora/brown.zip
