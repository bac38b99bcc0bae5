from pathlib import Path

ROOT = Path(__file__).parent.parent
PARCEL = ROOT / "examples" / "parcel.txt"
LABELLED = ROOT / "examples" / "labelled.jsonl"
RECIPES = ROOT / "recipes"
STORED_MODELS = ROOT / "tests" / "released" / "0.1.0" / "models"
