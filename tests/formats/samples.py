"""Small results and data that the tests of several formats share."""

from pathlib import Path

from hypothesis import strategies as st

RESULTS = Path(__file__).parent / "results"
"""What the tools wrote on invented data, with the data."""

BASKETS = [["tea", "jam"]] * 2 + [["tea"], ["jam"], ["jam", "bun"], ["bun"], ["bun"]]
# tea => jam holds in 2 of the 3 baskets with tea; jam is in 4 of 7.
ONE_RULE = {
    "arules": '"rules","support","confidence","lift","count"\n"{tea} => {jam}",0.285714285714286,0.666666666666667,1.16666666666667,2\n',
    "arules, default": '"rules" "support" "confidence"\n"1" "{tea} => {jam}" 0.285714285714286 0.666666666666667\n',
    "arules, no quotes": "rules,support,confidence\r\n{tea} => {jam},0.286,0.667\r\n\r\n",
    "arules, German": 'Regeln\n\n"";"LHS";"RHS";"Support";"Confidence"\n"1";"{tea}";"{jam}";0,2857;0,6667\n',
    "arules, sides without quotes": "\ufeffLHS\tRHS\tsupport\tconfidence\n{tea}\t{jam}\t0.2857143\t0.6666667\n",
    "arules, with more": 'rules,support,confidence,items\n"{tea } => {jam}",0.286,0.667,"{tea,jam}"\n',
    "mlxtend, joined": "antecedents,consequents,support,confidence,items\ntea,jam,0.286,0.667,2\n",
    "mlxtend, JSON": '[{"antecedents":["tea"],"consequents":["jam"],"support":0.286,"confidence":0.667}]',
    "mlxtend, unwrapped": "antecedents,consequents,support,confidence\nfrozenset({'tea'}),jam,0.286,0.667\n",
    "arules, a length": "lhs,rhs,support,confidence,antecedent_len\n{tea},{jam},0.286,0.667,1\n",
    "jsonl": '{"antecedent":["tea"],"consequent":["jam"],"support":0.286,"confidence":0.667}\n',
    "csv": "antecedent;consequent;support;confidence\ntea;jam;0,286;0,667\n",
    "mlxtend": ",antecedents,consequents,support,confidence,conviction\n0,frozenset({'tea'}),\"frozenset({np.str_('jam')})\",0.2857142857142857,0.6666666666666666,1.2857142857142858\n",
    "mlxtend, resaved": "antecedents;consequents;confidence;support\n['tea'];{'jam'};0,6667;0,2857\n",
    "spmf": "@ITEM=1=tea\n@ITEM=2=jam\n1  ==> 2 #SUP: 2.0 #CONF: 0,6667 #LIFT: 1,1667\n",
    "borgelt": "jam <- tea (42.8571, 66.6667)\n",
    "borgelt, old": "jam <- tea  (42.9, 66.7)\n",
    "pmml": """<PMML xmlns="http://www.dmg.org/PMML-3_2"><AssociationModel numberOfTransactions="7" minimumSupport="0.4">
        <Item id="2" value="tea"/><Item id="1" value="jam"/><Itemset id="1"><Extension/><ItemRef itemRef="2"/></Itemset>
        <Itemset id="2"><ItemRef itemRef="1"/></Itemset>
        <AssociationRule antecedent="1" consequent="2" support="0.286" confidence="0.667"/></AssociationModel></PMML>""",
}

WEKA = "Apriori\n=======\n\nBest rules found:\n\n{}\n"

GRAPH = "ann\tparent\tbob\nann\tparent\tcy\nbob\tlives\trome\ncy\tlives\trome\nann\tlives\trome\ncy\tparent\tdee\ndee\tlives\toslo\n"

AWKWARD = st.text("ab ,=<>&'\"\\{}#()é日\t1", min_size=1, max_size=5).map(str.strip).filter(bool) | st.sampled_from(
    ["NOT", "==>", "-1", "7", "a\nb", "a=b", "egg(s), white (xl)", "a(b(c))", "set(3)", "cup(s)"]
)
AMIE = "Rule\tHead Coverage\tStd Confidence\tPositive Examples\tBody size\n{}\t0,25\t0,5\t1\t2\n1 rules mined.\n"
