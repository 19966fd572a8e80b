<!-- The rules that mention an item, a constant or a predicate, one to a line. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:xrm="urn:xrm:1"
                exclude-result-prefixes="xrm">
  <xsl:import href="xrm.xsl"/>
  <xsl:output method="text" encoding="UTF-8"/>
  <xsl:param name="name"/>

  <xsl:template match="/xrm:XRM">
    <xsl:for-each select="xrm:Association-Rule">
      <xsl:variable name="found">
        <xsl:apply-templates select="." mode="xrm:mentions"><xsl:with-param name="name" select="$name"/></xsl:apply-templates>
      </xsl:variable>
      <xsl:if test="string($found)">
        <xsl:apply-templates select="." mode="xrm:text"/>
        <xsl:text>&#10;</xsl:text>
      </xsl:if>
    </xsl:for-each>
  </xsl:template>
</xsl:stylesheet>
