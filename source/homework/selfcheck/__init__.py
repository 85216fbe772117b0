"""The self-check as the source notebook sees it. A release gets a version that stands alone."""

from housefit.judge.in_kernel import source_check

from .rubric import RUBRIC

check = source_check(RUBRIC, __file__)
