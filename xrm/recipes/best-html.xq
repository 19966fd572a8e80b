(: The best rules as an HTML table. :)
import module namespace xrm = "urn:xrm:1" at "xrm.xqm";
declare namespace output = "http://www.w3.org/2010/xslt-xquery-serialization";
declare option output:method "html";
declare variable $top external := 20;
declare variable $by external := "lift";

let $index := xrm:index(.)
return <html><head><title>Rules</title></head><body><table>
  <tr><th>Rule</th><th>Support</th><th>Confidence</th><th>Lift</th></tr>
  {
    for $rule in xrm:best(/xrm:XRM/xrm:Association-Rule, $by, xs:integer($top))
    let $cells := (xrm:rule-text($index, $rule), string($rule/@support), string($rule/@confidence), string($rule/@lift))
    return <tr>{ $cells ! <td>{ . }</td> }</tr>
  }
</table></body></html>
