"""The annotated PDF as programs other than MuPDF see it."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pymkup
import pymupdf
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import pkcs12
from PIL import Image
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers
from reporting import drawing, found, listed, plan, write

from scip_spot import OutputError

PLACES = ("door", 1, 10), ("door", 1, 40), ("door", 1, 70, "doubtful"), ("valve", 1, 100), ("door", 2, 10)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def signed(**certification):
    key, now = rsa.generate_private_key(65537, 2048), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Engineer")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.sign(key, hashes.SHA256())
    Path("key.p12").write_bytes(
        pkcs12.serialize_key_and_certificates(b"key", key, certificate, None, serialization.NoEncryption())
    )
    with open(drawing("plan.pdf"), "rb") as source, open("signed.pdf", "wb") as out:
        about = signers.PdfSignatureMetadata("Seal", **certification)
        signers.sign_pdf(
            IncrementalPdfFileWriter(source), about, signers.SimpleSigner.load_pkcs12("key.p12"), output=out
        )
    return "signed.pdf"


@pytest.mark.parametrize("marks", ["single", "count"])
@pytest.mark.parametrize(
    "options",
    [{}, {"use_objstms": True}, {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": "pw", "owner_pw": "o"}],
)
def test_outputs_pass_qpdf(program, marks, options):
    for source, out in ((drawing("plan.pdf", **options), "a.pdf"), ("a.pdf", "b.pdf")):
        write(found(source, *PLACES), "pw", pdf=out, marks=marks, summary=True)
        assert "No syntax or stream encoding errors" in program("qpdf", "--check", "--password=pw", out)
        assert "Symbol counts" in program("pdftotext", "-upw", "pw", out, "-")


def test_a_marked_image_passes_qpdf(program):
    Image.new("1", (300, 200), 1).save("scan.tif")
    write(found("scan.tif", PLACES[0], pages=[1]), pdf="a.pdf", summary=True)
    assert "No syntax or stream encoding errors" in program("qpdf", "--check", "a.pdf")


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("unit", [1, 2])
def test_poppler_draws_marks_in_place(program, rotation, unit):
    document = pymupdf.open(drawing("plain.pdf"))
    for key, value in {"CropBox": "[40 25 260 190]", "Rotate": rotation, "UserUnit": unit}.items():
        document.xref_set_key(document.page_xref(0), key, str(value))
    document.save("plan.pdf")
    write(found("plan.pdf", ("door", 1, 40)), pdf="a.pdf")
    program("pdftoppm", "-cropbox", "-singlefile", "-r", 72 * unit, "a.pdf", "page")  # It ignores UserUnit.
    rows, columns = np.nonzero(np.ptp(np.asarray(Image.open("page.ppm")), axis=2) > 60)
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == pytest.approx((40, 30, 60, 70), abs=2)


def test_bookmarks_labels_and_private_keys_stay():
    document = pymupdf.open(drawing("plain.pdf"))
    document.set_toc([[1, "Ground floor", 1], [2, "Detail", 2]])
    document.set_page_labels([{"startpage": 0, "prefix": "E-", "style": "D", "firstpagenum": 101}])
    document.xref_set_key(document.page_xref(0), "BSISpaces", "[7]")
    document.save("plan.pdf")
    write(found("plan.pdf", *PLACES), pdf="a.pdf", summary=True)
    write(found("a.pdf", *PLACES), pdf="b.pdf", summary=True)
    written = pymupdf.open("b.pdf")
    assert written.get_toc() == document.get_toc()
    assert [page.get_label() for page in written][:2] == ["E-101", "E-102"]
    assert written.xref_get_key(written.page_xref(0), "BSISpaces")[1] == "[7]"


@pytest.mark.parametrize("certification", [{}, {"certify": True, "docmdp_permissions": fields.MDPPerm.ANNOTATE}])
def test_a_signature_still_verifies(program, certification):
    result = found(signed(**certification), *PLACES)
    write(result, pdf="a.pdf")
    assert len(listed("a.pdf")) == len(PLACES)
    assert not pymupdf.open("a.pdf").get_ocgs()
    with pytest.raises(OutputError, match=r"summary page would void.*--xfdf"):
        plan(result, pdf="b.pdf", summary=True)
    assert "Signature is Valid" in program("pdfsig", "-nocert", "-no-ocsp", "a.pdf")


@pytest.mark.parametrize("level", [fields.MDPPerm.NO_CHANGES, fields.MDPPerm.FILL_FORMS])
def test_a_certified_file_gets_xfdf_only(level):
    result = found(signed(certify=True, docmdp_permissions=level), *PLACES)
    with pytest.raises(OutputError, match=r"certification.*--xfdf"):
        plan(result, pdf="a.pdf", force=True)
    write(result, xfdf="a.xfdf")
    assert Path("a.xfdf").read_text().count("<polygon") == len(PLACES)


def test_a_signed_file_is_not_repaired():
    file = Path(signed())
    file.write_bytes(file.read_bytes() + b"startxref\n7\n%%EOF\n")
    with pytest.raises(OutputError, match="needs repair"):
        plan(found(file), pdf="a.pdf")


def test_pymkup_reads_count_groups():
    write(found(drawing("plan.pdf"), *PLACES), pdf="a.pdf", marks="count")
    # It takes a path from its own folder.
    reader = pymkup.Pymkup(os.sep + os.path.relpath("a.pdf", Path(pymkup.__file__).resolve().parent))
    first, second, doubtful, *_ = reader.get_markups_list()
    rows = reader.markups(["Subject", "Page Number", "NumCounts", "Measurement Types", "Layer", "Date"])["markups"]
    reader.fd.close()
    assert [(row["Subject"], row["Page Number"], row.get("NumCounts")) for row in rows] == [
        ("door", 1, 2),
        ("door", 1, 2),
        ("door (doubtful)", 1, None),
        ("valve", 1, 1),
        ("door", 2, 1),
    ]
    assert (rows[0]["Measurement Types"], rows[0]["Layer"], first.IT) == ("Count", "door", "PolygonCount")
    assert (second.IRT.NM, second.RT, second.GroupNesting, doubtful.IT) == (first.NM, "Group", None, None)
    assert first.GroupNesting[1:] == [first.NM.decode(), second.NM.decode()]


def test_a_count_has_the_keys_of_revus_own_and_a_name_stays_text():
    name = 'Tür <b>&amp; ) \\ "{1}"'
    places = (name, 1, 10), (name, 1, 40), (name, 1, 70, "doubtful")
    write(found(drawing("plan.pdf"), *places, symbols=[name]), pdf="a.pdf", marks="count")
    write(found("a.pdf", *places[1:], symbols=[name]), pdf="b.pdf", marks="count")
    document = pymupdf.open("b.pdf")
    counted, doubtful = (
        {key: document.xref_get_key(xref, key)[1] for key in document.xref_get_keys(xref)}
        for xref, *_ in document[0].annot_xrefs()
    )
    assert counted.keys() - doubtful.keys() >= {"Version", "BBMeasure", "IC", "DS", "RC"}
    assert (counted["Version"], counted["IC"], counted["NumCounts"]) == ("1", counted["C"], "1")
    assert "/Subtype/RL" in counted["BBMeasure"]
    body = ElementTree.fromstring(counted["RC"])
    assert (body.get("style"), [each.text for each in body]) == (counted["DS"], [counted["Contents"]])
    assert counted["Contents"].startswith(name)
