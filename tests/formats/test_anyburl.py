"""AnyBURL's rules."""

import pytest

import xrm


def test_anyburl_constants_and_samples(file):
    text = "9\t3\t0.3333333333333333\tp(X,Earl,_1st_(of_2)) <= q(Abe,X)\n8\t2\t2.5E-1\tr(X,c) <= q(Abe,X)\n4\t1\t0.25\tr(c,Y) <= \n"
    document = xrm.read(file(text, "rules"))
    assert document.rules["consequent"].explode().to_list() == ['p(X, "Earl,_1st_(of_2)")', 'r(X, "c")', 'r("c", Y)']
    assert {each.counting for each in document.referentials} == {"estimated"}


def test_sampled_counts_and_sizes_are_not_passed_off_as_exact(file, tmp_path, caplog):
    path = file("9\t3\t0.3333333333333333\tp(X,a) <= q(b,X)\n8\t2\t0.25\tr(X,c) <= q(b,X)\n", "rules")
    xrm.convert(path, tmp_path / "amie.txt", to="amie")
    assert xrm.read(tmp_path / "amie.txt").rules.select("count", "confidence").rows() == [(None, 1 / 3), (None, 0.25)]
    assert "leaves out: count" in caplog.text
    with pytest.raises(xrm.InputError, match="size= does not apply"):
        xrm.read(xrm.read(path), size=100)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2\t1\t0.5\tp(X,Y) <= q(X,Y)\n2\t1\tp(X,Y) <= r(X,Y)\n", "line 2: "),
    ],
)
def test_refusals_name_the_line_and_the_cause(file, text, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(text, "results.txt"))
