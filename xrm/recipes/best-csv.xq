(: The best rules as CSV. :)
import module namespace xrm = "urn:xrm:1" at "xrm.xqm";
declare namespace output = "http://www.w3.org/2010/xslt-xquery-serialization";
declare option output:method "text";
declare variable $top external := 20;
declare variable $by external := "lift";

let $index := xrm:index(.)
let $rows :=
  for $rule in xrm:best(/xrm:XRM/xrm:Association-Rule, $by, xs:integer($top))
  let $sides := $rule/(xrm:antecedent, xrm:consequent) ! xrm:csv-cell(xrm:side-text($index, .))
  return string-join(($sides, string($rule/@support), string($rule/@confidence), string($rule/@lift)), ",")
return string-join(("antecedent,consequent,support,confidence,lift", $rows, ""), "&#10;")
