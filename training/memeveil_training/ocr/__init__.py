"""Two small models that spare the OCR work on a processor, both made from RapidOCR's own."""
