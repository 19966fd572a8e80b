<!-- The best rules as CSV. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:xrm="urn:xrm:1"
                exclude-result-prefixes="xrm">
  <xsl:import href="xrm.xsl"/>
  <xsl:output method="text" encoding="UTF-8"/>
  <xsl:param name="top" select="20"/>
  <xsl:param name="by" select="'lift'"/>

  <xsl:template match="/xrm:XRM">
    <xsl:text>antecedent,consequent,support,confidence,lift&#10;</xsl:text>
    <xsl:for-each select="xrm:Association-Rule">
      <xsl:sort select="@*[name() = $by]" data-type="number" order="descending"/>
      <xsl:if test="position() &lt;= $top">
        <xsl:for-each select="xrm:antecedent | xrm:consequent">
          <xsl:call-template name="xrm:csv-cell">
            <xsl:with-param name="text"><xsl:apply-templates select="." mode="xrm:text"/></xsl:with-param>
          </xsl:call-template>
          <xsl:text>,</xsl:text>
        </xsl:for-each>
        <xsl:value-of select="concat(@support, ',', @confidence, ',', @lift, '&#10;')"/>
      </xsl:if>
    </xsl:for-each>
  </xsl:template>
</xsl:stylesheet>
