<!-- A smaller valid document: the rules of at least this confidence, and their queries. What speaks of all the
     rules is left out: claims of completeness, decision lists and weighted models. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:xrm="urn:xrm:1"
                exclude-result-prefixes="xrm">
  <xsl:import href="xrm.xsl"/>
  <xsl:output method="xml" encoding="UTF-8"/>
  <xsl:param name="minconf" select="0.9"/>
  <xsl:key name="by-antecedent" match="xrm:antecedent" use="normalize-space()"/>
  <xsl:key name="by-consequent" match="xrm:consequent" use="normalize-space()"/>

  <xsl:template match="/xrm:XRM">
    <xsl:copy>
      <xsl:copy-of select="@version"/>
      <xsl:for-each select="*[not(self::xrm:Complete or self::xrm:Decision-List or self::xrm:Weighted-Model)]">
        <xsl:variable name="id" select="normalize-space(self::xrm:Frequent-Query/@id)"/>
        <xsl:if test="not($id or self::xrm:Association-Rule) or @confidence >= number($minconf)
                      or key('by-antecedent', $id)[../@confidence >= number($minconf)]
                      or key('by-consequent', $id)[../@confidence >= number($minconf)]">
          <xsl:text>&#10;  </xsl:text>
          <xsl:copy-of select="."/>
        </xsl:if>
      </xsl:for-each>
      <xsl:text>&#10;</xsl:text>
    </xsl:copy>
  </xsl:template>
</xsl:stylesheet>
