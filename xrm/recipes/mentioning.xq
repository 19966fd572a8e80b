(: The rules that mention an item, a constant or a predicate, one to a line. :)
import module namespace xrm = "urn:xrm:1" at "xrm.xqm";
declare namespace output = "http://www.w3.org/2010/xslt-xquery-serialization";
declare option output:method "text";
declare variable $name external;

let $index := xrm:index(.)
let $rules := /xrm:XRM/xrm:Association-Rule[xrm:mentions($index, ., $name)]
return string-join($rules ! (xrm:rule-text($index, .) || "&#10;"))
