package cli

import (
	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/command"
)

// privacyFlags are those of every command that says what a model may keep, and which rules it must.
type privacyFlags struct {
	Subject     []string `group:"Protection" sep:"none" placeholder:"COLUMN" help:"A column that says who a row is about, beside those that Ebb finds. May be repeated."`
	Public      []string `group:"Protection" sep:"none" placeholder:"COLUMN" help:"A column that is not personal, and keeps all its values. May be repeated."`
	MinSubjects count    `group:"Protection" placeholder:"N" help:"Keep only what this many subjects share. The default is 5, and 1 turns protection off."`

	Rule   []string `group:"Rules" sep:"none" placeholder:"'A <= B'" help:"An order or a formula that every new row keeps, beside those that Ebb finds. May be repeated."`
	NoRule []string `group:"Rules" sep:"none" placeholder:"RULE" help:"Drop a rule, as 'ebb inspect' words it, or all those of a column. May be repeated."`
}

// trainOptions returns what the flags say of the data file with a name.
func (f privacyFlags) trainOptions(name string) (ebb.TrainOptions, error) {
	o := ebb.TrainOptions{Subjects: f.Subject, Public: f.Public, MinSubjects: f.MinSubjects.int(), Rules: f.Rule, NoRules: f.NoRule}
	if givenToModel(name, f) {
		return o, command.Usage("--subject, --public, --min-subjects, --rule and --no-rule do not change a model: give them when it is trained")
	}
	return o, nil
}
