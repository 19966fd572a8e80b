<!-- The best rules as an HTML table. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:xrm="urn:xrm:1"
                exclude-result-prefixes="xrm">
  <xsl:import href="xrm.xsl"/>
  <xsl:output method="html" encoding="UTF-8"/>
  <xsl:param name="top" select="20"/>
  <xsl:param name="by" select="'lift'"/>

  <xsl:template match="/xrm:XRM">
    <html><head><title>Rules</title></head><body><table>
      <tr><th>Rule</th><th>Support</th><th>Confidence</th><th>Lift</th></tr>
      <xsl:for-each select="xrm:Association-Rule">
        <xsl:sort select="@*[name() = $by]" data-type="number" order="descending"/>
        <xsl:if test="position() &lt;= $top">
          <tr>
            <td><xsl:apply-templates select="." mode="xrm:text"/></td>
            <td><xsl:value-of select="@support"/></td>
            <td><xsl:value-of select="@confidence"/></td>
            <td><xsl:value-of select="@lift"/></td>
          </tr>
        </xsl:if>
      </xsl:for-each>
    </table></body></html>
  </xsl:template>
</xsl:stylesheet>
