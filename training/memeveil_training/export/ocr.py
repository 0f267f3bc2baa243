"""The OCR entry of a pack: the models inside RapidOCR's wheel."""

from memeveil.models.manifest import RapidOcr, WheelFile

RAPID_OCR = RapidOcr(
    detector=WheelFile(
        "rapidocr/models/PP-OCRv6_det_small.onnx",
        "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f",
        "rapidocr",
    ),
    recognizer=WheelFile(
        "rapidocr/models/PP-OCRv6_rec_small.onnx",
        "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
        "rapidocr",
    ),
    detect_side=512,
    squeeze=0.8,
)
