package app

import (
	"context"
	"io"
	"math"
	"os"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/record"
)

// ExportModel is the kind of export that is one file, and no folder.
const ExportModel = "model"

// ExportKinds lists what can be exported.
var ExportKinds = append(slices.Clip(export.Kinds), ExportModel, exportTrials, exportFigures)

// ExportRequest asks for one of ExportKinds. Most are of one method under one condition.
type ExportRequest struct {
	Target    Target
	Kind, Out string
}

// ExportResult lists what was written.
type ExportResult struct {
	Method string   `json:"method"`
	Files  []string `json:"files"`
}

func (r ExportRequest) check() error {
	info, err := os.Stat(r.Out)
	switch {
	case !slices.Contains(ExportKinds, r.Kind):
		return problem.New("%s", problem.Unknown("export", r.Kind, ExportKinds))
	case r.Kind == ExportModel && !namesModel(r.Out) && r.Out != StandardOutput:
		return problem.New("say where the model goes, with --out FILE.zip; the name must end in .zip")
	case r.Out == "" || r.Kind != ExportModel && r.Out == StandardOutput:
		return problem.New("say where the files go, with --out DIR")
	case r.Kind != ExportModel && err == nil && !info.IsDir():
		return problem.InFile(r.Out, 0, "this is a file; give --out a folder")
	}
	return nil
}

// Export writes plain files for other tools, or the final model.
func (a *App) Export(ctx context.Context, request ExportRequest) (*ExportResult, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	if request.Kind == exportTrials || request.Kind == exportFigures {
		return a.exportRecord(ctx, request)
	}
	s, err := a.open(request.Target.Options)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if request.Kind == "scores" && !namesSpec(request.Target.Name) {
		result, err := a.exportStoredScores(ctx, s, request)
		if result != nil || err != nil {
			return result, err
		}
	}
	e, err := a.openTarget(ctx, s, request.Target.Name)
	if err != nil {
		return nil, err
	}
	if request.Kind == ExportModel {
		return a.exportModel(ctx, e, request)
	}
	study, err := exportedStudy(ctx, e, request)
	if err != nil {
		return nil, err
	}
	folder := a.exportFolder(s.display.Notef, request.Out, inputsOfExperiment(e))
	return exported(study.Method, folder, folder.Write(ctx, e, study, request.Kind))
}

func exported(method string, folder *export.Folder, failure error) (*ExportResult, error) {
	files, err := folder.Finish(failure)
	if err != nil {
		return nil, err
	}
	return &ExportResult{method, files}, nil
}

// exportedStudy is the one that a request is about. For pairs any will do, and its files need not be there yet.
func exportedStudy(ctx context.Context, e *experiment.Experiment, request ExportRequest) (*plan.Study, error) {
	if request.Kind == export.Pairs {
		studies, err := e.Narrow(request.Target.Method)
		if err != nil {
			return nil, err
		}
		return studies[0], nil
	}
	study, err := e.One(request.Target.Method)
	if err != nil {
		return nil, err
	}
	return study, e.Check(ctx, []*plan.Study{study}, math.MaxInt)
}

func (a *App) exportFolder(notef func(string, ...any), dir string, inputs []string) *export.Folder {
	guard := func(path string) error { return a.checkOut(path, inputs) }
	return &export.Folder{Dir: dir, Guard: guard, Notef: notef}
}

// exportStoredScores gives nil if the request's Sets ask for scores that the run does not have.
func (a *App) exportStoredScores(ctx context.Context, s *session, request ExportRequest) (*ExportResult, error) {
	run, err := record.Find(a.runsDir(), request.Target.Name)
	if err != nil {
		return nil, err
	}
	past := experiment.PastOf(run, s.sets)
	result, err := past.One(request.Target.Method)
	if result == nil {
		return nil, err
	}
	inputs := inputsOfRuns(run)
	if past.Moved {
		// Files that the user points to must be those that the run read.
		e, err := a.openTarget(ctx, s, request.Target.Name)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, inputsOfExperiment(e)...)
	}
	folder := a.exportFolder(s.display.Notef, request.Out, inputs)
	return exported(result.Method, folder, folder.CopyScores(run, result))
}

func (a *App) exportModel(ctx context.Context, e *experiment.Experiment, request ExportRequest) (*ExportResult, error) {
	studies, err := e.Narrow(request.Target.Method)
	if err != nil {
		return nil, err
	}
	inputs := inputsOfExperiment(e)
	if err := a.checkOut(request.Out, inputs); err != nil {
		return nil, err
	}
	p, _, err := finalModel(ctx, e, studies)
	if err != nil {
		return nil, err
	}
	err = a.writeOut(request.Out, inputs, func(w io.Writer) error { return model.Save(w, p.Subject, p.Ensemble) })
	if err != nil {
		return nil, err
	}
	return &ExportResult{p.Name, []string{request.Out}}, nil
}
