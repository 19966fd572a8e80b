xquery version "3.1";
(:~ Follows the references of an XRM document and prints its rules. Call xrm:index once, and pass its result on. :)
module namespace xrm = "urn:xrm:1";
declare namespace map = "http://www.w3.org/2005/xpath-functions/map";
declare default element namespace "urn:xrm:1";

(:~ The document's queries and atoms by id, so that following a reference takes constant time. :)
declare function xrm:index($document as node()) as map(*) {
  let $root := $document/descendant-or-self::XRM[1]
  return map {
    "queries": map:merge($root/Frequent-Query ! map:entry(normalize-space(@id), .)),
    "atoms": map:merge($root/atom[@id] ! map:entry(normalize-space(@id), .))
  }
};

(:~ The Frequent-Query that an antecedent or a consequent refers to. :)
declare function xrm:query($index as map(*), $side as node()) as element()? {
  $index?queries(normalize-space($side))
};

(:~ Every atom of a query, in the short form or the full. :)
declare function xrm:atoms($index as map(*), $query as element()) as element()* {
  $query/ref-atom ! $index?atoms(normalize-space(.)), $query/Formula//atom
};

(:~ Whether a rule has this item, constant or predicate on either side. :)
declare function xrm:mentions($index as map(*), $rule as element(), $name as xs:string) as xs:boolean {
  some $atom in $rule/(antecedent, consequent) ! xrm:atoms($index, xrm:query($index, .))
  satisfies $atom//constant = $name or normalize-space($atom/symbol) = $name
};

(:~ An antecedent or a consequent as text: its conjuncts, with commas between them. :)
declare function xrm:side-text($index as map(*), $side as node()) as xs:string {
  let $query := xrm:query($index, $side)
  let $conjuncts := ($query/ref-atom ! $index?atoms(normalize-space(.)), $query/Formula ! xrm:conjuncts(.))
  return if ($conjuncts) then string-join($conjuncts ! xrm:text(.), ", ") else "true"
};

declare function xrm:rule-text($index as map(*), $rule as element()) as xs:string {
  xrm:side-text($index, $rule/antecedent) || " => " || xrm:side-text($index, $rule/consequent)
};

(:~ A formula, an atom or a term as text. The atom item(t, "bread") is just bread. :)
declare function xrm:text($node as element()) as xs:string {
  typeswitch ($node)
    case element(variable) return normalize-space($node)
    case element(constant) return if (normalize-space($node/@type) = "number") then string($node) else '"' || $node || '"'
    case element(function) return xrm:call($node/@symbol, $node/*)
    case element(atom) return
      if (not($node/symbol)) then local-name($node/*)
      else if ($node[normalize-space(symbol) = "item"][count(*) = 3][*[2][self::variable] = "t"]/constant)
      then string($node/constant)
      else xrm:call($node/symbol, tail($node/*))
    default return
      if ($node/atom) then xrm:text($node/atom)
      else if ($node/unary-connective) then "not " || xrm:text($node/Formula)
      else if ($node/quantifier) then "(" || string-join($node/quantifier ! (
        (if (normalize-space() = "Forall") then "forall " else "exists ") || normalize-space(following-sibling::*[1]) || ": "
      )) || xrm:text($node/Formula) || ")"
      else "(" || string-join($node/Formula ! xrm:text(.), " " || normalize-space($node/binary-connective) || " ") || ")"
};

(:~ The first rules by a figure, such as "lift". Equal ones keep their order. :)
declare function xrm:best($rules as element()*, $figure as xs:string, $top as xs:integer) as element()* {
  subsequence(
    for $rule in $rules
    stable order by xs:double($rule/@*[name() = $figure]) descending empty least
    return $rule, 1, $top)
};

(:~ A CSV cell that a spreadsheet will not take for a formula. :)
declare function xrm:csv-cell($text as xs:string) as xs:string {
  '"' || (if (matches($text, "^\s*[=+\-@]")) then "'" else "") || replace($text, '"', '""') || '"'
};

(:~ A valid document with just these rules, their queries, and the declarations. What speaks of all the rules is
    left out: claims of completeness, decision lists and weighted models. :)
declare function xrm:keep($document as node(), $rules as element()*) as element() {
  let $root := $document/descendant-or-self::XRM[1]
  let $used := map:merge($rules/(antecedent, consequent) ! map:entry(normalize-space(), true()))
  let $of-all-rules := $root/(Complete | Decision-List | Weighted-Model)
  let $declarations := $root/*[not(self::Frequent-Query or self::Association-Rule)] except $of-all-rules
  return <XRM version="{$root/@version}">{
    ($declarations, $root/Frequent-Query[$used(normalize-space(@id))], $rules) ! (text { "&#10;  " }, .), text { "&#10;" }
  }</XRM>
};

declare %private function xrm:conjuncts($formula as element()) as element()+ {
  if (normalize-space($formula/binary-connective) = "and") then $formula/Formula ! xrm:conjuncts(.) else $formula
};

declare %private function xrm:call($symbol as node(), $terms as element()*) as xs:string {
  normalize-space($symbol) || "(" || string-join($terms ! (@attribute ! (. || ": ") || xrm:text(.)), ", ") || ")"
};
