package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// LogsDir is the folder of a record that holds what plugins printed. A run in which none did has none.
const LogsDir = "logs"

// The index has a line for each [Log]. Beside it lie the files of each stage that printed or failed.
const (
	logIndex      = "index.jsonl"
	printedSuffix = ".log"
	failureSuffix = ".error"
)

// Log names a stage that printed or failed, with the first trial of a result that needed it.
type Log struct {
	Result int            `json:"result"`
	Repeat int            `json:"repeat"`
	Trial  int            `json:"trial"`
	Params map[string]any `json:"params,omitempty"`
	// Stage is its label, and Order its place in the run's plan.
	Stage string `json:"stage"`
	Order int    `json:"order"`
}

// AddLog lists a stage in the index of the logs.
func (d *Draft) AddLog(l Log) error {
	line, err := json.Marshal(l)
	return cmp.Or(err, d.appendToLogs(logIndex, string(line)+"\n"))
}

// AddPrinted appends to what a stage has printed.
func (d *Draft) AddPrinted(order int, text string) error {
	return d.appendToLogs(strconv.Itoa(order)+printedSuffix, text)
}

// AddFailure appends to the cause of a stage's failure.
func (d *Draft) AddFailure(order int, cause string) error {
	return d.appendToLogs(strconv.Itoa(order)+failureSuffix, cause+"\n")
}

func (d *Draft) appendToLogs(name, text string) error {
	dir := filepath.Join(d.aside, LogsDir)
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	f, err := os.OpenFile(filepath.Join(dir, name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

// Logs lists the stages that printed or failed, by result, repeat and trial.
func (r *Record) Logs() (logs []Log, err error) {
	index, err := r.readOfLogs(logIndex)
	for line := range bytes.Lines(index) {
		var l Log
		// A run that goes on may have written half a line.
		if json.Unmarshal(line, &l) == nil && l.Result >= 0 && l.Result < len(r.Results) {
			logs = append(logs, l)
		}
	}
	slices.SortFunc(logs, func(a, b Log) int {
		return cmp.Or(a.Result-b.Result, a.Repeat-b.Repeat, a.Trial-b.Trial, a.Order-b.Order)
	})
	return logs, err
}

// ReadLog gives what a stage printed, and the cause of its failure. Either may be empty.
func (r *Record) ReadLog(l Log) (printed, failure string, err error) {
	output, outputErr := r.readOfLogs(strconv.Itoa(l.Order) + printedSuffix)
	cause, causeErr := r.readOfLogs(strconv.Itoa(l.Order) + failureSuffix)
	return string(output), string(cause), errors.Join(outputErr, causeErr)
}

func (r *Record) readOfLogs(name string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(r.Dir, LogsDir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
