from terminal import in_process


def test_two_spellings_of_a_condition_do_not_split_its_curve(tmp_path, capsys):
    (tmp_path / "rd.csv").write_text("condition,bpp,psnr\na,1,30\na,2,33\nnew,1,31\nnew,2,34\nNew,4,37\n")
    assert in_process("bd", tmp_path / "rd.csv", "--anchor", "a") == 2
    assert "'New' and 'new' differ only in case" in capsys.readouterr().err


def test_tables_past_the_labs_limit_are_refused_unread(tmp_path, capsys):
    with (tmp_path / "votes.csv").open("wb") as file:
        file.truncate(2**27 + 1)
    assert in_process("analyses", "run", "--votes", tmp_path / "votes.csv", "--out", tmp_path) == 2
    assert "limit of 128 MiB" in capsys.readouterr().err
