"""The ends of a table need evidence. Without it, the table is refused."""

import io
import shlex

import numpy as np
import polars as pl
import pytest

import linkcast as lc

RNG = np.random.default_rng(0)
PEOPLE = [f"{first} {last}" for first in ("Ana", "Bo", "Cy", "Di", "Eli") for last in ("Lee", "Roy", "Wu")]
GOODS = ["tea", "jam", "rye", "oil", "salt", "rice", "figs", "kale"]
PAIRS = [tuple(RNG.choice(PEOPLE, 2, replace=False).tolist()) for _ in range(60)]
BOUGHT = [(PEOPLE[RNG.integers(15)], GOODS[RNG.integers(8)]) for _ in range(60)]


def csv(header, template, pairs=PAIRS):
    """A row for each pair u, v. The template may also use the row's number n, and k, which is 0, 1 or 2."""
    lines = (template.format(u=u, v=v, n=n, k=n % 3) for n, (u, v) in enumerate(pairs, 1))
    return "".join(f"{line}\n" for line in (header, *lines) if line)


def ends(graph, rows):
    return sorted(row[:2] for row in rows(graph))


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("note,from_user,to_user,device", "x{n},{u},{v},phone"),
        ("SOURCE_TYPE,SOURCE_TEAM,TARGET_TYPE,TARGET_TEAM", "a,{u},b,{v}"),
        ("round,court,player1,player2,winner_score", "r{k},c{k},{u},{v},{n}"),
        ("mentor,pupil,hours", "{u},{v},{k}.5"),
        ("mentor,pupil,subject,room,a,b,c,d", "{u},{v},s{k},r{n},1,2,3,4"),
        ("employee,manager,from,to", "{u},{v},200{k},201{k}"),
        ("SenderAddress,RecipientAddress,FromIP,ToIP", "{u},{v},10.0.0.{k},10.0.0.{n}"),
        ("trip,start_lat,end_lat,start_station,end_station", "t{n},1.{k},2.{k},{u},{v}"),
        ("Details,,Values\nmentor,pupil,hours", "{u},{v},{n}"),
        ("tf,target,source", "{u},{v},db{k}"),
        ("", "{u},{v},note {n}"),
        ("", "{n},{u},{v}"),
    ],
)
def test_evidence_for_one_kind_of_node(read, rows, header, template):
    graph = read(csv(header, template))
    assert (graph.kind, ends(graph, rows)) == ("undirected", sorted(PAIRS))


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("user,item", "{u},{v}"),
        ("Product Name,Customer Name", "{v},{u}"),
        ("Order ID,Status,Customer,Country,Product,Qty", "o{n},paid,{u},PT,{v},{k}"),
        ("InvoiceNo,StockCode,Quantity,CustomerID", "{n},{v},{n},{u}"),
        ("user_id:token,item_id:token", "{u},{v}"),
        ("drug,target,source", "{u},{v},db{k}"),
        ("Gene Symbol,DrugName", "{v},{u}"),
        ("Customer,Description,Quantity,InvoiceNo", "{u},{v},{k},{n}"),
        ("Member_number,itemDescription", "{u},{v}"),
        ("actor,movie,role", "{u},{v},r{n}"),
        ("gene,disease,score", "{u},{v},0.{n}"),
    ],
)
def test_ends_that_are_named_as_two_kinds_are_two_sides(read, rows, header, template):
    graph = read(csv(header, template, BOUGHT))
    assert (graph.kind, ends(graph, rows)) == ("bipartite", sorted(BOUGHT))


def test_two_sides_keep_their_own_ids_unless_told_otherwise(read):
    text = "userId,movieId,rating\n1,1,4.5\n1,2,3\n2,1,5\n"
    assert read(text).size == read(text, source="userId", target="movieId").size == 4
    assert read(text, bipartite=False).size == 2
    with pytest.raises(lc.LinkcastError, match="directed=True would make their two '1' one node"):
        read(text, directed=True)
    assert read("user,item\nAna,tea\n", directed=True).kind == "directed"
    assert read("user_id,friend_id\n1,2\n2,3\n").kind == "undirected"


@pytest.mark.parametrize("header", ["userId,widgetId", "stall_id,fruit_id", ""])
def test_two_numberings_are_not_merged_on_a_guess(read, header):
    pairs = np.random.default_rng(1).integers(1, [20, 35], (600, 2))
    with pytest.raises(lc.LinkcastError, match=r"may be one node or two.*bipartite=True"):
        read(csv(header, "{u},{v}", pairs))
    assert read(csv(header, "{u},{v}", pairs), bipartite=True).size == 19 + 34
    assert read(csv(header, "{u},{v}", pairs[pairs[:, 0] != pairs[:, 1]])).size == 34


@pytest.mark.parametrize(
    ("header", "template", "types"),
    [
        ("head,relation,tail", "{u},r{k},{v}", ("r0", "r1", "r2")),
        ("Subject,Predicate,Object", "{u},r{k},{v}", ("r0", "r1", "r2")),
        ("o,s,p", "{v},{u},{k}", ("0", "1", "2")),
        ("source,target,type", "{u},{v},r{k}", ("r0", "r1", "r2")),
        ("entity1,rel,entity2", "{u},r{k},{v}", ("r0", "r1", "r2")),
        ("who,does,whom", "{u},r{k},{v}", ("r0", "r1", "r2")),
        ("", "{u},likes {k},{v}", ("likes 0", "likes 1", "likes 2")),
        ("", "{u},knows,{v},2021-01-1{k}", ("knows",)),
        ("", "{u},->,{v}", ("->",)),
        ("", "{u},-0.{n}5,{v}", ()),
    ],
)
def test_triples_keep_their_types(read, rows, header, template, types):
    graph = read(csv(header, template))
    assert (ends(graph, rows), graph.relations) == (sorted(PAIRS), types)
    if len(types) == 3:
        assert graph.rows.relation.tolist() == [number % 3 for number in range(1, 61)]
    assert read(csv(header, template), relation_column=False).rows.relation is None


def test_triples_of_numbers_or_of_nodes_that_never_meet(read, rows):
    numbered = [(str(PEOPLE.index(u)), str(PEOPLE.index(v))) for u, v in PAIRS]
    assert ends(read(csv("", "{u}\t{k}\t{v}", numbered)), rows) == sorted(numbered)
    assert ends(read(csv("", "{u}\t{v}\t{k}", numbered), link_if=False), rows) == sorted(numbered)
    assert ends(read(csv("", "{u}\tbuys_{k}\t{v}", BOUGHT)), rows) == sorted(BOUGHT)


@pytest.mark.parametrize(
    ("header", "template", "cause"),
    [
        ("Kind,Who,Town,What,Note", "J,{u},Rome,{v},n{n}", "nothing shows"),
        ("ticket,who,what", "T-{n},{u},{v}", "nothing shows"),
        ("ticket,who,minutes", "T-{n},{u},{k}", "'ticket' never repeats"),
        ("order_id,customer_id,total", "{n},{u},{k}.5", "nothing shows"),
        ("order,account,part,qty", "{k},1{k},{n},5", "'order' groups the rows"),
        ("user,customer,product", "clerk {k},{u},{v}", "nothing shows"),
        ("name,friend1,friend2", "{u},{v},x{n}", "adjacency list"),
        ("student,test1,test2", "{u},{n},{k}", "is not read"),
        ("First Name,Last Name,Age", "{u},{v},{n}", "'First Name' describes a row"),
        ("id,name", "p{n},{u}", "'id' never repeats"),
        ("who,hours", "{u},{k}", "nothing shows"),
        ("who,age", "1{n},3{k}", "'age' is a measurement"),
        ("who,level", "{u},{n}.25", "'level' holds measurements"),
        ("who,seen", "{u},2021-01-1{k}", "'seen' holds dates"),
        ("who,plan,fee", "{u},plan {k},{n}", "'plan' has only a few values"),
        ("billed,shipped", "{u},{u}", "are the same or one of them is empty"),
        ("a,b,c,d,e,f,g,h", "{k},{n},3,4,5,6,7,8", "nothing shows"),
    ],
)
def test_tables_without_evidence_are_refused_until_their_ends_are_named(read, header, template, cause):
    text = csv(header, template, BOUGHT)
    with pytest.raises(lc.LinkcastError, match="is not read as links") as refusal:
        read(text, header=True)
    assert cause in str(refusal.value)
    if "{u},{u}" not in template:
        assert read(text, header=True, source=1, target=2).link_count


def test_a_refusal_shows_each_column_and_flags_that_work(cli, tmp_path):
    (tmp_path / "t.csv").write_text(
        csv("Kind,Ticket,Who is it,What,Cost", "J\u202e,T{n},{u},{v},{n}.5", BOUGHT), "utf-8"
    )
    first, *columns, last = cli("inspect", "t.csv").err.splitlines()
    assert first.endswith("Its columns are:")
    assert columns[:2] == ["   1 'Kind': 'J\\u202e'", "   2 'Ticket': 'T1', 'T2'"]
    flags = shlex.split(last.partition("with: ")[2])
    assert (len(columns), flags) == (5, ["--source", "Who is it", "--target", "What"])
    assert cli("inspect", "t.csv", *flags).code == 0


def test_two_pairs_of_named_ends_are_not_chosen_between(read):
    with pytest.raises(lc.LinkcastError, match="may be 'Customer' and 'Product' or 'From' and 'To'"):
        read(csv("Customer,Product,From,To", "{u},{v},Rome,town {k}", BOUGHT))


def test_comments_that_carry_the_sources_are_not_skipped(read):
    with pytest.raises(lc.LinkcastError, match="comments stand among its rows"):
        read(csv("", "# {u}\n{v};{n}"))


def test_r_writes_round_numbers_with_an_exponent(read):
    assert read("from,to\n1e+05,7\n7,100000\n8,2e+05\n").nodes.names.to_list() == [
        "7",
        "8",
        "100000",
        "200000",
    ]


def test_one_named_end_needs_one_clear_partner(read, rows):
    assert ends(read(csv("mentor,pupil,hours", "{v},{u},{k}.5"), source="pupil"), rows) == sorted(PAIRS)
    with pytest.raises(lc.LinkcastError, match="which column 'Who' is linked to"):
        read(csv("Kind,Who,Town,What", "J,{u},Rome,{v}", BOUGHT), source="Who")


@pytest.mark.parametrize("dtype", [pl.Float64, pl.Float32])
def test_ids_that_a_float_cannot_hold_are_refused(dtype):
    ids = pl.DataFrame({"source": [1, 2**53 + 2], "target": [2, 3]}).cast(dtype)
    for data in ids, io.StringIO((ids * 100).write_csv()):
        with pytest.raises(lc.LinkcastError, match=r"row \d: .*different nodes would be merged"):
            lc.read(data)


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_named_columns_changes_nothing(rows, seed):
    table = pl.read_csv(
        csv("customer,product,note,day,qty", "{u},{v},n{n},2021-01-1{k},{n}", BOUGHT).encode()
    )
    shuffled = table.select(np.random.default_rng(seed).permutation(table.columns).tolist())
    assert rows(lc.read(io.StringIO(shuffled.write_csv()))) == rows(lc.read(table))
