"""The documents that xrm 0.1.0 wrote, and the data that each was mined from."""

from pathlib import Path

from tests.conftest import EXAMPLES

RELEASED = Path(__file__).parent
MINED_FROM = {
    "apriori": EXAMPLES / "bike-shop.csv",
    "adaptive": EXAMPLES / "bike-shop.csv",
    "episodes": EXAMPLES / "server.csv",
    "windowed": EXAMPLES / "jobs.csv",
    "relational": EXAMPLES / "shop",
}
APPLIED_TO = {
    "apriori": RELEASED / "orders.csv",
    "episodes": MINED_FROM["episodes"],
    "windowed": MINED_FROM["windowed"],
}
