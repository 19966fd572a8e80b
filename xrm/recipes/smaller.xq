(: A smaller valid document: the rules of at least this confidence, and their queries. :)
import module namespace xrm = "urn:xrm:1" at "xrm.xqm";
declare namespace output = "http://www.w3.org/2010/xslt-xquery-serialization";
declare option output:method "xml";
declare option output:indent "no";
declare variable $minconf external := 0.9;

xrm:keep(., /xrm:XRM/xrm:Association-Rule[@confidence >= xs:double($minconf)])
