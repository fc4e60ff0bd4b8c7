"""Picture files and metadata as cameras and photo managers write them."""

import io
import shutil
import struct
import subprocess

import numpy as np
import pytest
import tifffile


def exiftool(*arguments):
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not installed")
    return subprocess.run(["exiftool", "-q", *arguments], capture_output=True, text=True, check=True).stdout


def xmp(*keywords, field="dc:subject"):
    items = "".join(f"<rdf:li>{keyword}</rdf:li>\n" for keyword in keywords)
    return f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
    <x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/">
    <dc:creator><rdf:Seq><rdf:li>Somebody</rdf:li></rdf:Seq></dc:creator>
    <{field}><rdf:Bag>{items}</rdf:Bag></{field}>
    </rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()


def iptc_segment(*keywords, tail=b""):
    records = b"".join(b"\x1c\x02\x19" + struct.pack(">H", len(word)) + word for word in keywords) + tail
    body = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(records)) + records
    return b"\xff\xed" + struct.pack(">H", len(body) + 2) + body


def write_dng(path, picture, preview="bitmap", orientation=1):
    """The sensor's data is the picture in grey, so that it cannot pass for the preview."""
    camera = [
        (274, "H", 1, orientation),
        (50706, "B", 4, (1, 4, 0, 0)),
        (271, "s", 0, "Test"),
        (272, "s", 0, "One"),
    ]
    mosaic = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    sensor = np.asarray(picture.convert("L"), "u2") * 257
    with tifffile.TiffWriter(path) as tiff:
        first = {"subfiletype": 1, "subifds": 1, "extratags": camera, "photometric": "rgb", "metadata": None}
        if preview == "bitmap":
            tiff.write(np.asarray(picture), **first)
        elif preview == "jpeg":
            jpeg = io.BytesIO()
            picture.save(jpeg, "JPEG", quality=95)
            shape = (picture.height, picture.width, 3)
            tiff.write(
                iter([jpeg.getvalue()]),
                shape=shape,
                dtype="u1",
                compression=8,
                rowsperstrip=shape[0],
                **first,
            )
        tiff.write(sensor, photometric="cfa", extratags=mosaic + ([] if preview else camera), metadata=None)
    if preview == "jpeg":  # tifffile will not write under this name without a JPEG encoder
        with tifffile.TiffFile(path, mode="r+") as tiff:
            tiff.pages.first.tags["Compression"].overwrite(7)
