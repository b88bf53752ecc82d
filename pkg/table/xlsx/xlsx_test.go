package xlsx_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

func TestTablesComeBackAndTextStaysText(t *testing.T) {
	text := "note,zip,x,day,at,clock,span,ok\n" + strings.Repeat(
		"'=1+1,007,1.25,2024-02-29,2024-03-01 10:11:12,23:59:01,1 days 02:03:04,TRUE\n_x0041_ <b>,010,,1899-01-01,1999-12-31 00:00:00,00:00:00,0 days 00:00:01,FALSE\n", 10)
	book := tabletest.Written(t, formats.Excel, must.Get(tabletest.ReadText(text, table.ReadOptions{})))
	if got := tabletest.Written(t, formats.CSV, must.Get(tabletest.ReadText(book, table.ReadOptions{}))); got != text {
		t.Errorf("got\n%s", got[:250])
	}
	f := must.Get(excelize.OpenReader(strings.NewReader(book)))
	if must.Get(f.GetCellValue("Sheet1", "A2")) != "=1+1" || must.Get(f.GetCellFormula("Sheet1", "A2")) != "" || must.Get(f.GetCellType("Sheet1", "B2")) != excelize.CellTypeInlineString {
		t.Error("text did not stay text")
	}
}

// report returns a workbook with a title, a margin, a formula and a blank day, after some changes.
func report(change func(*excelize.File) error) string {
	f := excelize.NewFile()
	days, money := must.Get(f.NewStyle(&excelize.Style{NumFmt: 14})), must.Get(f.NewStyle(&excelize.Style{NumFmt: 3}))
	must.Get(0, errors.Join(
		f.SetCellValue("Sheet1", "B1", "Sales\nby day"), f.SetSheetRow("Sheet1", "B3", &[]any{"day", "amount", "twice"}),
		f.SetSheetRow("Sheet1", "B4", &[]any{45351, 1234.567, 2469.134}), f.SetSheetRow("Sheet1", "B5", &[]any{nil, -0.1 - 0.2, -0.6}),
		f.SetCellStyle("Sheet1", "B4", "B4", days), f.SetCellStyle("Sheet1", "C4", "D5", money), change(f)))
	return must.Get(f.WriteToBuffer()).String()
}

func second(f *excelize.File) error {
	must.Get(f.NewSheet("Other"))
	return f.SetSheetCol("Other", "A1", &[]any{"n", 1, 2})
}

func TestASheetIsReadByItsValuesAndFilledInPlace(t *testing.T) {
	file := tabletest.OpenString(t, report(second), table.ReadOptions{Sheet: "sheet1"})
	if got := tabletest.Written(t, formats.CSV, file.Frame); got != "day,amount,twice\n2024-02-29,1234.567,2469.134\n,-0.3,-0.6\n" {
		t.Errorf("got %q", got)
	}
	f := must.Get(excelize.OpenReader(strings.NewReader(tabletest.Filled(t, file, formats.Excel, 1))))
	if got := must.Get(f.GetCellValue("Sheet1", "B5")); got != "02-29-24" || must.Get(f.GetCellValue("Other", "A3")) != "2" {
		t.Errorf("filled in %q, or lost a sheet", got)
	}
}

func TestRefusals(t *testing.T) {
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	must.Get(archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", Method: zip.Deflate, UncompressedSize64: 1 << 30}))
	must.Get(0, archive.Close())
	for want, book := range map[string]string{
		"2 sheets with rows": report(second),
		"no saved result": report(func(f *excelize.File) error {
			return errors.Join(f.SetCellFormula("Sheet1", "E4", "1+1"), f.UpdateLinkedValue())
		}),
		"unpacks to more": bomb.String(),
		"old .xls":        "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
	} {
		if _, err := tabletest.ReadText(book, table.ReadOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := formats.NewSink(io.Discard, formats.Excel, table.PointSchema(table.Int8, []int{1}, []string{"x"}), 1<<20); !errors.Is(err, table.ErrLimit) {
		t.Errorf("too many rows gave %v", err)
	}
}
