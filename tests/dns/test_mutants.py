import json

from dns_cases import dns_case
from support import cornercase, write_lines


def mutants_of(folder, *seeds):
    write_lines(folder / "seeds.jsonl", seeds)
    printed = cornercase("explore", folder / "seeds.jsonl", "--print", 400).stdout
    return [json.loads(line) for line in printed.splitlines()]


def test_mutants_vary_records_names_and_options_within_the_zone(tmp_path):
    seed = dns_case(1, "www.example.test. 300 IN A 192.0.2.1\n", "www.example.test. A")
    mutants = mutants_of(tmp_path, seed)
    queries = [query for mutant in mutants for query in mutant["queries"]]
    assert {mutant["origin"] for mutant in mutants} == {"example.test."}
    for kind in "CNAME", "NS", "MX":
        assert any(f"example.test. 300 IN {kind} " in mutant["zone"] for mutant in mutants)
    names = {query["name"] for query in queries if "name" in query}
    assert len(names) > 10 and all(name.endswith("example.test.") for name in names)
    assert any(o["code"] == 10 for query in queries for o in query.get("edns_options", []))


def test_no_mutant_includes_a_file(tmp_path):
    seed = dns_case(1, "$INCLUDE other\n", "www.example.test. A")
    mutants = mutants_of(tmp_path, seed, dns_case(2, "", "ns1.example.test. A"))
    assert mutants and not any("$INCLUDE" in mutant["zone"] for mutant in mutants)
