from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from housefit.errors import Unreadable
from housefit.gradebook.lateness import Policy
from housefit.times import read_time

CHICAGO = ZoneInfo("America/Chicago")


@pytest.mark.parametrize(
    "written",
    [
        "2027-02-01 10:00:00 -0800",
        "2027-02-01T10:00:00-08:00",
        "2027-02-01T18:00:00Z",
        "2027-02-01 18:00:00.000000 UTC",
        "2027-02-01 10:00 PST",
        "2027-02-01 12:00 CST",
        "2027-02-01 19:00 Europe/Berlin",
        "2027-02-01 20:00 GMT+2",
        "2027-02-01 12:00",
        " Feb 1, 2027 12:00 PM\n",
    ],
)
def test_one_instant_in_many_spellings(written):
    moment = read_time(written, CHICAGO)
    assert (moment.instant, moment.doubt) == (datetime(2027, 2, 1, 18, tzinfo=UTC), "")


def test_a_date_alone_is_the_end_of_that_day():
    assert read_time("2027-07-01", CHICAGO).instant == datetime(2027, 7, 2, 4, 59, 59, tzinfo=UTC)


@pytest.mark.parametrize(("written", "word"), [("2027-11-07 01:30", "twice"), ("2027-03-14 02:30", "never")])
def test_a_clock_change_is_named(written, word):
    assert word in read_time(written, CHICAGO).doubt


@pytest.mark.parametrize(
    "written",
    [
        "01/02/2027 10:00",
        "Feb 1 10:00",
        "10:00",
        "soon",
        "2027-02-01 10:00 IST",
        "2027-02-30",
        "2027-02-01 10:00 Mars/Base",
    ],
)
def test_what_could_mean_two_things_is_refused(written):
    with pytest.raises(Unreadable):
        read_time(written, CHICAGO)


@given(
    st.datetimes(datetime(2020, 1, 1), datetime(2035, 1, 1), timezones=st.just(UTC)),
    st.sampled_from(["%Y-%m-%d %H:%M:%S.%f %z", "%Y-%m-%d %H:%M:%S.%f %Z"]),
)
def test_a_time_survives_being_written_down(instant, form):
    assert read_time(instant.astimezone(CHICAGO).strftime(form), CHICAGO).instant == instant


@pytest.mark.parametrize(("minutes", "share"), [(15, 0), (16, 0.1), (24 * 60, 0.1), (24 * 60 + 1, 0.2), (10**5, 0.35)])
def test_the_late_policy(minutes, share):
    assert Policy(grace_minutes=15, per_day=0.1, cap=0.35).share_lost(timedelta(minutes=minutes)) == pytest.approx(
        share
    )
