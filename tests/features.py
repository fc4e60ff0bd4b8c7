from tagsvm.data.collection.features import load_features


def load_feature(folder, name, ids, threads=None):
    return load_features(folder, [name], ids, threads)[name]
