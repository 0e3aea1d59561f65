package diag

import (
	"encoding/json"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

type jsonPlace struct {
	File      string `json:"file,omitempty"`
	Line      uint32 `json:"line,omitempty"`
	Column    uint32 `json:"column,omitempty"`
	EndLine   uint32 `json:"end_line,omitempty"`
	EndColumn uint32 `json:"end_column,omitempty"`
}

type jsonFinding struct {
	Severity string `json:"severity,omitempty"`
	Code     string `json:"code,omitempty"`
	Message  string `json:"message"`
	jsonPlace
	SourceLine string        `json:"source_line,omitempty"`
	Hint       string        `json:"hint,omitempty"`
	Related    []jsonFinding `json:"related,omitempty"`
}

// JSON renders diagnostics as an array of flat objects, as editors and CI
// systems take them.
func (r Renderer) JSON(diagnostics []*modelv1.Diagnostic) (json.RawMessage, error) {
	findings := make([]jsonFinding, 0, len(diagnostics))
	for _, d := range diagnostics {
		finding := jsonFinding{
			Severity: severityName(d), Code: d.GetCode(), Message: d.GetMessage(),
			jsonPlace: r.jsonPlace(d.GetRange()), Hint: d.GetHint(),
		}
		if !d.GetSensitive() {
			finding.SourceLine = d.GetSourceLine()
		}
		for _, related := range d.GetRelated() {
			finding.Related = append(finding.Related,
				jsonFinding{Message: related.GetMessage(), jsonPlace: r.jsonPlace(related.GetRange())})
		}
		findings = append(findings, finding)
	}
	return json.Marshal(findings)
}

func (r Renderer) jsonPlace(at *modelv1.Range) jsonPlace {
	return jsonPlace{r.locate(at), at.GetLine(), at.GetColumn(), at.GetEndLine(), at.GetEndColumn()}
}
