package kernel

import "github.com/linklab/linklab/plugins/sdk"

// View is a matrix within a slice: element (i, j) is Data[i*RowStep+j*ColStep].
type View struct {
	Data             []float32
	Rows, Cols       int
	RowStep, ColStep int
}

// Of views a table.
func Of(m sdk.Matrix) View { return Shape(m.Data, m.Rows, m.Cols) }

// Shape views the start of data as rows that follow each other.
func Shape(data []float32, rows, cols int) View { return View{data[:rows*cols], rows, cols, cols, 1} }

// T is the transpose, without a copy.
func (v View) T() View { return View{v.Data, v.Cols, v.Rows, v.ColStep, v.RowStep} }

// RowRange is the rows from one up to another, without a copy.
func (v View) RowRange(from, to int) View {
	v.Data, v.Rows = v.Data[min(from*v.RowStep, len(v.Data)):], to-from
	return v
}

// ColRange is the columns from one up to another, without a copy.
func (v View) ColRange(from, to int) View { return v.T().RowRange(from, to).T() }

// At is element (i, j).
func (v View) At(i, j int) float32 { return v.Data[i*v.RowStep+j*v.ColStep] }

// Row is row i of a view that is not transposed.
func (v View) Row(i int) []float32 { return v.Data[i*v.RowStep:][:v.Cols] }
