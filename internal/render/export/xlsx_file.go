package export

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

// workbook writes an Office Open XML spreadsheet as it goes, a sheet at a time, and keeps no rows.
// Until it is closed the archive has no index, so one that fails midway cannot be taken for whole.
type workbook struct {
	archive *zip.Writer
	sheets  []*sheet
	// sheetRows is the most rows that a sheet may have, with its header.
	sheetRows int
}

func newWorkbook(w io.Writer, sheetRows int) *workbook {
	return &workbook{archive: zip.NewWriter(w), sheetRows: sheetRows}
}

const (
	mainSchema      = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	relationsSchema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	packageSchema   = "http://schemas.openxmlformats.org/package/2006/"
	partTypePrefix  = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// close writes the parts that list the sheets. The first sheet is the active one.
func (b *workbook) close() error {
	return cmp.Or(
		b.writePart("[Content_Types].xml", b.contentTypes()),
		b.writePart("_rels/.rels", relations(relation(1, "officeDocument", "xl/workbook.xml"))),
		b.writePart("xl/workbook.xml", b.contents()),
		b.writePart("xl/_rels/workbook.xml.rels", b.links()),
		b.writePart("xl/styles.xml", styleSheet),
		b.archive.Close(),
	)
}

func (b *workbook) writePart(name, content string) error {
	part, err := b.archive.Create(name)
	if err == nil {
		_, err = io.WriteString(part, xml.Header+content)
	}
	return err
}

func (b *workbook) contentTypes() string {
	var parts strings.Builder
	add := func(path, kind string) {
		fmt.Fprintf(&parts, `<Override PartName="/xl/%s" ContentType="%s%s+xml"/>`, path, partTypePrefix, kind)
	}
	add("workbook.xml", "sheet.main")
	add("styles.xml", "styles")
	for _, sheet := range b.sheets {
		add(sheet.path, "worksheet")
	}
	return `<Types xmlns="` + packageSchema + `content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` + parts.String() + `</Types>`
}

// contents lists the sheets, whose names are our own and need no escaping. Excel sorts by a filter only if its range has a name.
func (b *workbook) contents() string {
	var sheets, names strings.Builder
	for i, sheet := range b.sheets {
		fmt.Fprintf(&sheets, `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, sheet.name, i+1)
		if sheet.isTable {
			fmt.Fprintf(&names, `<definedName name="_xlnm._FilterDatabase" localSheetId="%d" hidden="1">'%s'!$A$1:$%s$%d</definedName>`,
				i, sheet.name, sheet.lastColumn(), sheet.rows)
		}
	}
	return `<workbook xmlns="` + mainSchema + `" xmlns:r="` + relationsSchema + `">` +
		`<bookViews><workbookView activeTab="0"/></bookViews>` +
		`<sheets>` + sheets.String() + `</sheets><definedNames>` + names.String() + `</definedNames></workbook>`
}

func (b *workbook) links() string {
	var links []string
	for i, sheet := range b.sheets {
		links = append(links, relation(i+1, "worksheet", sheet.path))
	}
	return relations(append(links, relation(len(links)+1, "styles", "styles.xml"))...)
}

func relation(id int, kind, target string) string {
	return fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/%s" Target="%s"/>`, id, relationsSchema, kind, target)
}

func relations(all ...string) string {
	return `<Relationships xmlns="` + packageSchema + `relationships">` + strings.Join(all, "") + `</Relationships>`
}

// style is an index into the cellXfs of styleSheet.
type style int

const (
	plainStyle style = iota + 1
	// textStyle has the number format "Text", so that the cell does not become a formula when someone edits it.
	textStyle
	wrappedStyle
	wrappedTextStyle
	headerStyle
	titleStyle
	// Dates and figures stand at the left, beside their labels.
	dateStyle
	figureStyle
	numberStyle
	// boolStyle spells a boolean out, which LibreOffice would otherwise show as 0 or 1 in places.
	boolStyle
)

const styleSheet = `<styleSheet xmlns="` + mainSchema + `">
<numFmts count="2">
<numFmt numFmtId="164" formatCode="yyyy\-mm\-dd\ hh:mm\ &quot;UTC&quot;"/>
<numFmt numFmtId="165" formatCode="&quot;TRUE&quot;;&quot;TRUE&quot;;&quot;FALSE&quot;"/>
</numFmts>
<fonts count="3">
<font><sz val="11"/><name val="Calibri"/><family val="2"/></font>
<font><b/><sz val="11"/><color rgb="FFFFFFFF"/><name val="Calibri"/><family val="2"/></font>
<font><b/><sz val="16"/><name val="Calibri"/><family val="2"/></font>
</fonts>
<fills count="3">
<fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill>
<fill><patternFill patternType="solid"><fgColor rgb="FF2F4358"/></patternFill></fill>
</fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="11">
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" applyAlignment="1"><alignment vertical="top"/></xf>
<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyAlignment="1"><alignment vertical="top"/></xf>
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" applyAlignment="1"><alignment vertical="top" wrapText="1"/></xf>
<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyAlignment="1">
<alignment vertical="top" wrapText="1"/></xf>
<xf numFmtId="0" fontId="1" fillId="2" borderId="0" xfId="0" applyFont="1" applyFill="1"/>
<xf numFmtId="0" fontId="2" fillId="0" borderId="0" xfId="0" applyFont="1"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyAlignment="1">
<alignment horizontal="left" vertical="top"/></xf>
<xf numFmtId="3" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyAlignment="1">
<alignment horizontal="left" vertical="top"/></xf>
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" applyAlignment="1">
<alignment horizontal="right" vertical="top" indent="1"/></xf>
<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyAlignment="1">
<alignment horizontal="center" vertical="top"/></xf>
</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>`
