import pytest
from openpyxl import Workbook
from pydantic import ValidationError

from lfbench.errors import InputError
from lfbench.subjective.options import ScaleOptions
from lfbench.subjective.reading import read_votes
from lfbench.subjective.scaling import scale_votes
from lfbench.subjective.stimulus_table import read_stimuli, read_truth
from lfbench.subjective.votes import PairVote, Rating

LONG = "observer,scene,stimulus,rating\n007,s,NA,Same\n007,s,x,Worse\n7,s,NA,Slightly worse\n7,s,x,Much worse\n"
WIDE = "scene,stimulus,007,7\ns,NA,4,3\ns,x,2,1\n"
PAIRS = "observer,scene,a,b,winner\n007,s,NA,x,NA\n7,s,NA,x,x\n7,s,x,NA,tie\n7,s,x,NA,tie\n"
RATINGS = [Rating(o, "s", x, v) for o, x, v in [("007", "NA", 4), ("007", "x", 2), ("7", "NA", 3), ("7", "x", 1)]]
VOTES = [
    PairVote("007", "s", "NA", "x", 1),
    PairVote("7", "s", "NA", "x", 0),
    *[PairVote("7", "s", "x", "NA", 0.5)] * 2,
]
HIGHER = {"better": "higher"}


@pytest.fixture
def read(tmp_path):
    def read(*texts, **options):
        paths = [tmp_path / f"votes{number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return read_votes(paths, ScaleOptions(**options))

    return read


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (LONG, {}),
        ("\ufeff" + LONG.replace(",", " ; ").replace("\n", "\n\n;;;\n"), {}),
        (LONG.replace("Slightly worse", "SLIGHTLY_WORSE").replace("Much worse", "much  Worse"), {}),
        (LONG + "7,s,y,\n", {}),
        (LONG.replace("scene,stimulus,rating", "SRC,HRC,Rating [DSCS]"), {}),
        (
            LONG.replace("observer", "who").replace("rating", "grade"),
            {"columns": {"observer": "who", "rating": "grade"}},
        ),
        (LONG.replace("Same", "Gleich"), {"categories": ["gleich", "slightly worse", "worse", "much worse"]}),
        (WIDE, HIGHER),
        ("Scene,Stimulus,007,7,MOS,Remark\ns,NA,4,3,3.5,fine\ns,x,2,1,1.5,\n", HIGHER),
        ("scene,stimulus,007,7\ns,NA,same,slightly worse\ns,x,worse,much worse\n", {}),
        ("scene,stimulus,size,007,7\ns,NA,9,4,3\ns,x,9,2,1\n", HIGHER | {"observer_columns": ["*7"]}),
    ],
)
def test_ratings_as_people_keep_them(read, text, options):
    assert sorted(read(text, **options).ratings) == RATINGS


def test_a_workbook_reads_as_its_csv(tmp_path):
    book = Workbook()
    for row in (["scene", "stimulus", "007", 7], ["s", "NA", 4, 3.0], ["s", "x", 2, 1]):
        book.active.append(row)
    book.save(tmp_path / "votes.xlsx")
    assert sorted(read_votes([tmp_path / "votes.xlsx"], ScaleOptions(**HIGHER)).ratings) == RATINGS


def test_an_uncomputed_formula_is_no_missing_vote_and_harmless_where_unused(tmp_path):
    book = Workbook()
    for row in (["scene", "stimulus", "007", 7, "MOS"], ["s", "NA", 4, 3, "=(C2+D2)/2"], ["s", "x", 2, 1, "=1.5"]):
        book.active.append(row)
    book.save(path := tmp_path / "votes.xlsx")
    assert sorted(read_votes([path], ScaleOptions(**HIGHER)).ratings) == RATINGS
    book.active["D3"] = "=6-5"
    book.save(path)
    with pytest.raises(InputError, match="line 3, column '7': the formula has no saved value"):
        read_votes([path], ScaleOptions(**HIGHER))


def test_observers_may_be_named_by_letters(read):
    assert read("stimulus,L,M,N,O\nx,5,4,5,4\ny,1,2,2,3\n", **HIGHER).observers == ["L", "M", "N", "O"]
    assert read("stimulus,A,B,C,N\nx,5,4,5,3\ny,1,2,3,3\n", **HIGHER).observers == ["A", "B", "C"]


def test_repeats_are_ordinary_and_counted(read):
    votes = read("observer,stimulus,qp,session,rating\no,x,22,1,Same\no,x,22,2,Worse\n")
    assert "Repeated ratings, which only measure consistency: 1." in votes.notes


def test_a_table_of_stimuli_takes_the_votes_column_names(tmp_path):
    (tmp_path / "stimuli.csv").write_text("content,stimulus,bpp\ns,x,0.5\n")
    assert [(row.scene, row.stimulus, row.bpp) for row in read_stimuli(tmp_path / "stimuli.csv")] == [("s", "x", 0.5)]


@pytest.mark.parametrize("scores", [(-1, 1), (2, 4)])
def test_no_study_is_planned_on_centred_scores_or_mean_ratings(tmp_path, scores):
    (tmp_path / "pilot.csv").write_text("scene,stimulus,score\ns,x,{}\ns,y,{}\n".format(*scores))
    with pytest.raises(InputError, match="do not lie below 0"):
        read_truth(tmp_path / "pilot.csv")


def test_pair_votes_by_name_or_by_code(read):
    coded = "observer,scene,left,right,choice\n007,s,NA,x,1\n7,s,NA,x,2.0\n7,s,x,NA,0\n7,s,x,NA,0\n"
    columns = {"a": "left", "b": "right", "winner": "choice"}
    assert read(PAIRS.replace("tie", "Tie")).pairs == VOTES
    both = read(coded, LONG, columns=columns, winner_codes=[1, 2, 0])
    assert (both.pairs, sorted(both.ratings)) == (VOTES, RATINGS)


def test_one_table_with_both_kinds_training_and_repeats(read):
    votes = read(
        "observer,scene,stimulus,rating,a,b,winner,trial,kind,milliseconds\n"
        "o,practice,x,Same,,,,1,training,5\no,s,x,Same,,,,10,test,5\no,s,x,Worse,,,,9,test,5\n"
        "o,s,y,Same,,,,2,repeat,5\no,s,y,Worse,,,,3,,5\no,s,,,x,y,y,11,repeat,5\no,s,,,x,y,x,12,Training,5\n"
    )
    assert sorted(votes.ratings) == [Rating("o", "s", name, 2) for name in "xy"]
    assert sorted(votes.repeats) == [Rating("o", "s", name, 4) for name in "xy"]
    assert votes.pairs == [PairVote("o", "s", "x", "y", 0)]


def test_the_direction_of_numbers_is_the_users_to_give(read):
    higher, lower = (scale_votes(read(WIDE, better=way), ScaleOptions()).scores for way in ("higher", "lower"))
    assert higher[0].score == -lower[0].score > 0
    assert (read(WIDE, **HIGHER).same, read(WIDE, **HIGHER, same=5).same, read(LONG).same) == (None, 5, 4)


def test_labs_may_number_their_observers_alike(read):
    rated = "lab,observer,scene,stimulus,rating\nA,7,s,x,Same\nB,7,s,x,Worse\nB,007,s,x,Same\n"
    assert read(rated, PAIRS[: PAIRS.index("\n7")]).labs == {"A/7": "A", "B/7": "B", "007": "B"}
    with pytest.raises(InputError, match=r"votes1.csv: the labs A, B each have an observer '7'"):
        read(rated, PAIRS)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("5,5,4\n1,2,1\n", HIGHER, "line 1 holds numbers.*--no-header"),
        ("observer,left,right,choice\no,x,y,1\n", {}, "or give pair votes their a, b and winner"),
        ("observer,condition,qp,rating\no,x,22,4\no,x,37,1\n", HIGHER, "lines 2 and 3.*stimulus=condition\\+qp"),
        ("stimulus,bitrate,s1,s2,s3\nx,9,4,4,5\ny,9,3,4,3\nx,2,1,2,1\n", HIGHER, "lines 2 and 4.*'bitrate'"),
        ("observer,a,level1,b,level2,winner\no,x,1,x,2,x\no,x,1,y,1,y\n", {}, "against itself.*a=a\\+level1"),
        ("observer,scene_id,a,b,winner\no,1,x,y,x\no,2,x,y,y\n", {}, "one scene; give --column scene=scene_id"),
        (WIDE, {"better": "lower", "same": 4}, "no rating is worse than that of --same"),
        ("lab,observer,stimulus,rating\nRome,1,x,Same\nrome,2,x,Same\n", {}, "the labs 'Rome' and 'rome'"),
        (WIDE, {}, "--better higher or --better lower"),
        (LONG.replace("Much worse", "Awful"), {}, "line 5, column 'rating': 'Awful' is not one of Same"),
        (LONG.replace("Much worse", "1"), {}, "line 5, column 'rating': '1' is not one of Same"),
        (WIDE.replace("2,1", "2,l"), HIGHER, "line 3, column '7': 'l' is not a number"),
        (WIDE.replace("2,1", "2,inf"), HIGHER, "line 3.*far off the scale"),
        (WIDE + "s,y,3,-99\n", HIGHER, "line 4, column '7': '-99' is far off the scale"),
        (PAIRS.replace("x", "tie"), {}, "line 3.*is a stimulus too"),
        (LONG.replace("7,s,x,Much", "7,s,x.,Much"), {}, "'x' and 'x.' differ only"),
        (WIDE + "s,Mean,3,2\n", HIGHER, "line 4.*looks like a summary"),
        ("stimulus,s1,s2,s3,size\nx,1,2,3,4\n", HIGHER, "'size' is unlike the others"),
        ("stimulus,ann,bo,size\nx,1,2,30\ny,2,1,40\nz,3,3,50\n", HIGHER, "'size' is unlike the others"),
        ("who,stimulus,grade\n1,x,3\n2,x,4\n", HIGHER, "cannot tell the votes"),
        (LONG.replace("observer", "who"), {}, "no observer column.*--column observer=NAME"),
        (LONG, {"columns": {"lab": "site"}}, "no table has the column 'site'"),
        (LONG.replace("7,s,x,Much", "7,s,X,Much"), {}, "'X' and 'x' differ only in case"),
        (PAIRS.replace("x,NA\n7", "x,1\n7"), {}, "line 2, column 'winner': '1'.*--winner-codes"),
        (PAIRS.replace("007,", ","), {}, "line 2, column 'observer': the cell is empty"),
        ("observer,stimulus,rating,kind\no,x,Same,training\n", {}, "0 votes"),
        ("observer,stimulus,rating,kind\no,x,Same,test\no,y,Same,trainig\n", {}, "line 3.*'trainig' is not one of"),
    ],
)
def test_doubtful_tables_are_refused_with_the_place_and_the_remedy(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_a_table_given_twice_is_refused(read):
    with pytest.raises(InputError, match="would count twice"):
        read(PAIRS, PAIRS)


@pytest.mark.parametrize(
    ("options", "message"), [({"reference": "ref"}, "unknown reference"), ({"exclude": ["07"]}, "unknown observer")]
)
def test_a_name_that_is_not_in_the_votes_is_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        scale_votes(read(LONG), ScaleOptions(**options))


@pytest.mark.parametrize(
    "options",
    [
        {"resamples": 10**6},
        {"resamples": 5},
        {"seed": -1},
        {"reference": "x" * 999},
        {"winner_codes": [1, 1]},
        {"x": 1},
    ],
)
def test_options_are_bounded(options):
    with pytest.raises(ValidationError):
        ScaleOptions(**options)
