<?xml version="1.0" encoding="UTF-8"?>
<!-- Follows the references of an XRM document and prints its rules. XSLT 1.0, so every processor runs it.

     key('xrm:query', normalize-space(antecedent))   the query of a side
     key('xrm:atom', normalize-space(ref-atom))      the atom of a reference
     mode="xrm:text"                                 a rule, side, query, formula, atom or term as text
     mode="xrm:mentions", with $name                 "y" for each atom of a rule with that item, constant or predicate
     xrm:csv-cell, with $text                        a CSV cell that a spreadsheet will not take for a formula
-->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:xrm="urn:xrm:1">
  <xsl:key name="xrm:query" match="/xrm:XRM/xrm:Frequent-Query" use="normalize-space(@id)"/>
  <xsl:key name="xrm:atom" match="/xrm:XRM/xrm:atom[@id]" use="normalize-space(@id)"/>

  <xsl:template match="xrm:Association-Rule" mode="xrm:text">
    <xsl:apply-templates select="xrm:antecedent" mode="xrm:text"/>
    <xsl:text> =&gt; </xsl:text>
    <xsl:apply-templates select="xrm:consequent" mode="xrm:text"/>
  </xsl:template>

  <xsl:template match="xrm:antecedent | xrm:consequent" mode="xrm:text">
    <xsl:apply-templates select="key('xrm:query', normalize-space())" mode="xrm:text"/>
  </xsl:template>

  <xsl:template match="xrm:Frequent-Query | xrm:Query" mode="xrm:text">
    <xsl:if test="not(xrm:ref-atom or xrm:Formula)">true</xsl:if>
    <xsl:for-each select="xrm:ref-atom">
      <xsl:if test="position() > 1">, </xsl:if>
      <xsl:apply-templates select="key('xrm:atom', normalize-space())" mode="xrm:text"/>
    </xsl:for-each>
    <xsl:apply-templates select="xrm:Formula" mode="xrm:conjuncts"/>
  </xsl:template>

  <xsl:template match="xrm:Formula" mode="xrm:conjuncts">
    <xsl:choose>
      <xsl:when test="normalize-space(xrm:binary-connective) = 'and'">
        <xsl:apply-templates select="xrm:Formula[1]" mode="xrm:conjuncts"/>
        <xsl:text>, </xsl:text>
        <xsl:apply-templates select="xrm:Formula[2]" mode="xrm:conjuncts"/>
      </xsl:when>
      <xsl:otherwise><xsl:apply-templates select="." mode="xrm:text"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="xrm:Formula" mode="xrm:text">
    <xsl:if test="xrm:unary-connective">not </xsl:if>
    <xsl:if test="xrm:quantifier or xrm:binary-connective">(</xsl:if>
    <xsl:for-each select="xrm:quantifier">
      <xsl:choose>
        <xsl:when test="normalize-space() = 'Forall'">forall </xsl:when>
        <xsl:otherwise>exists </xsl:otherwise>
      </xsl:choose>
      <xsl:value-of select="concat(normalize-space(following-sibling::*[1]), ': ')"/>
    </xsl:for-each>
    <xsl:apply-templates select="xrm:atom | xrm:Formula[1]" mode="xrm:text"/>
    <xsl:if test="xrm:binary-connective">
      <xsl:value-of select="concat(' ', normalize-space(xrm:binary-connective), ' ')"/>
      <xsl:apply-templates select="xrm:Formula[2]" mode="xrm:text"/>
    </xsl:if>
    <xsl:if test="xrm:quantifier or xrm:binary-connective">)</xsl:if>
  </xsl:template>

  <xsl:template match="xrm:atom | xrm:function" mode="xrm:text">
    <xsl:choose>
      <xsl:when test="xrm:true or xrm:false"><xsl:value-of select="local-name(*)"/></xsl:when>
      <xsl:when test="normalize-space(xrm:symbol) = 'item' and count(*) = 3 and *[2][self::xrm:variable] = 't' and xrm:constant">
        <xsl:value-of select="xrm:constant"/>
      </xsl:when>
      <xsl:otherwise>
        <xsl:value-of select="concat(normalize-space(xrm:symbol | @symbol), '(')"/>
        <xsl:for-each select="*[not(self::xrm:symbol)]">
          <xsl:if test="position() > 1">, </xsl:if>
          <xsl:if test="@attribute"><xsl:value-of select="concat(@attribute, ': ')"/></xsl:if>
          <xsl:apply-templates select="." mode="xrm:text"/>
        </xsl:for-each>
        <xsl:text>)</xsl:text>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="xrm:variable" mode="xrm:text"><xsl:value-of select="normalize-space()"/></xsl:template>

  <xsl:template match="xrm:constant" mode="xrm:text">
    <xsl:variable name="quote" select="substring('&quot;', 1, number(normalize-space(@type) != 'number'))"/>
    <xsl:value-of select="concat($quote, ., $quote)"/>
  </xsl:template>

  <xsl:template match="xrm:Association-Rule" mode="xrm:mentions">
    <xsl:param name="name"/>
    <xsl:for-each select="xrm:antecedent | xrm:consequent">
      <xsl:variable name="query" select="key('xrm:query', normalize-space())"/>
      <xsl:for-each select="$query/xrm:ref-atom | $query/xrm:Formula//xrm:atom">
        <xsl:variable name="atom" select="self::xrm:atom | key('xrm:atom', normalize-space(self::xrm:ref-atom))"/>
        <xsl:if test="$atom//xrm:constant = $name or normalize-space($atom/xrm:symbol) = $name">y</xsl:if>
      </xsl:for-each>
    </xsl:for-each>
  </xsl:template>

  <xsl:template name="xrm:csv-cell">
    <xsl:param name="text"/>
    <xsl:text>"</xsl:text>
    <xsl:if test="starts-with(translate(normalize-space($text), '+-@', '==='), '=')">'</xsl:if>
    <xsl:call-template name="xrm:double-quotes"><xsl:with-param name="text" select="string($text)"/></xsl:call-template>
    <xsl:text>"</xsl:text>
  </xsl:template>

  <xsl:template name="xrm:double-quotes">
    <xsl:param name="text"/>
    <xsl:choose>
      <xsl:when test="contains($text, '&quot;')">
        <xsl:value-of select="concat(substring-before($text, '&quot;'), '&quot;&quot;')"/>
        <xsl:call-template name="xrm:double-quotes">
          <xsl:with-param name="text" select="substring-after($text, '&quot;')"/>
        </xsl:call-template>
      </xsl:when>
      <xsl:otherwise><xsl:value-of select="$text"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>
</xsl:stylesheet>
