"""The packages that only some calls need."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame


def extra(package: str) -> Any:
    try:
        return importlib.import_module(package)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"this needs {package}\n  help: pip install {package}", name=package) from error


def data_frame(data: object) -> "DataFrame":
    frame: DataFrame = extra("pandas").DataFrame(data)
    return frame


def shape(wkt: str | None) -> Any:
    return None if wkt is None else extra("shapely").from_wkt(wkt)
