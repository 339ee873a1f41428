package cli

import (
	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
)

func (s *session) presetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "preset [NAME [SERVER...]]",
		Short: "Save sets of rules under a name, and apply them anywhere",
		Long: `A preset is a set of rules with no scope of its own. Save the rules that hold here, and apply them in another
project, in a folder, for an agent or everywhere. The preset read-only is built in.

Alone, it lists the presets. With a NAME, it is short for "preset apply".`,
		Example: `  mcptrim preset save frontend
  mcptrim preset read-only --agent reviewer`,
		ValidArgsFunction: s.completePresets,
	}
	f := s.ruleFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > 0:
			return hintSubcommand(cmd, args[0], s.applyPreset(cmd, f, args))
		case f.given():
			return &app.UsageError{Message: "name a preset; `mcptrim preset list` shows them"}
		}
		return s.listPresets(cmd, args)
	}
	list := &cobra.Command{Use: "list", Short: "List the presets", Example: "  mcptrim preset list", Args: takes(0, 0), RunE: s.listPresets}
	show := &cobra.Command{
		Use: "show NAME", Short: "Show a preset's rules", Example: "  mcptrim preset show read-only",
		Args: takes(1, 1), ValidArgsFunction: s.completePresets, RunE: s.showPreset,
	}
	s.jsonFlag(list)
	s.jsonFlag(show)
	cmd.AddCommand(list, show, s.savePresetCommand(), s.applyPresetCommand(), s.deletePresetCommand())
	return cmd
}

func (s *session) completePresets(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return s.completeServers(cmd, args, typed)
	}
	return s.complete(cmd, func(w *app.Workspace) (names []string) {
		for _, preset := range w.Presets() {
			names = append(names, preset.Name)
		}
		return names
	})
}

func (s *session) listPresets(cmd *cobra.Command, _ []string) error {
	w, err := s.app.Load(cmd.Context())
	if err != nil {
		return err
	}
	type listed struct {
		Name    string `json:"name"`
		From    string `json:"from"`
		Summary string `json:"summary"`
	}
	var report struct {
		Presets []listed `json:"presets"`
	}
	rows := [][]string{{"name", "holds", "from"}}
	for _, preset := range w.Presets() {
		rows = append(rows, []string{preset.Name, preset.Summary, preset.From})
		report.Presets = append(report.Presets, listed{preset.Name, preset.From, preset.Summary})
	}
	return s.report(report, true, func() { s.printTable("lll", rows) })
}

func (s *session) showPreset(cmd *cobra.Command, args []string) error {
	w, err := s.load(cmd, false)
	if err != nil {
		return err
	}
	preset, err := w.Preset(args[0])
	if err != nil {
		return err
	}
	if preset.Rules = orEmpty(preset.Rules); s.json {
		return s.printJSON(preset)
	}
	s.printStyled(bold, text.Line(preset.Name+" ("+preset.From+"): "+preset.Summary))
	for _, line := range preset.Lines() {
		s.printf("  %s\n", line)
	}
	for _, note := range preset.Notes {
		s.printf("Note: %s\n", note)
	}
	return nil
}

func (s *session) savePresetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "save NAME [SERVER...]",
		Short:   "Save the rules that hold here",
		Long:    "Save the rules that decide in this folder, whatever their scope, on the named servers or on all. Agents' rules are left out.",
		Example: "  mcptrim preset save frontend\n  mcptrim preset save review gitlab --shared",
		Args:    takes(1, -1), ValidArgsFunction: s.completePresets,
	}
	var f ruleFlags
	cmd.Flags().BoolVar(&f.shared, "shared", false, "save it in .mcptrim.json, for the team")
	return s.planning(cmd, func(w *app.Workspace, args []string) (*app.Plan, error) {
		return w.PlanSavePreset(args[0], args[1:], f.sharing())
	})
}

func (s *session) applyPresetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply NAME [SERVER...]",
		Short: "Set a preset's rules at one scope",
		Long: `Set a preset's rules, on the named servers or on all. They become ordinary rules, beside those that are there.

read-only keeps the tools that their server marks as read-only, and switches off all else: tools that are added later,
and whole servers that give no hints.`,
		Example: `  mcptrim preset apply read-only github gitlab --scope global`,
		Args:    takes(1, -1), ValidArgsFunction: s.completePresets,
	}
	f := s.ruleFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return s.applyPreset(cmd, f, args) }
	return cmd
}

func (s *session) applyPreset(cmd *cobra.Command, f *ruleFlags, args []string) error {
	where, err := f.where()
	if err != nil {
		return err
	}
	return s.reviewPlanOf(cmd, func(w *app.Workspace) (*app.Plan, error) {
		request, err := w.PresetRequest(args[0], args[1:], where)
		if err != nil {
			return nil, err
		}
		request.Sharing, request.NoGate = f.sharing(), s.noGate
		return w.Plan(request)
	})
}

func (s *session) deletePresetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "delete NAME", Short: "Forget a preset; rules that were set from it stay", Example: "  mcptrim preset delete frontend",
		Args: takes(1, 1), ValidArgsFunction: s.completePresets,
	}
	return s.planning(cmd, func(w *app.Workspace, args []string) (*app.Plan, error) { return w.PlanDeletePreset(args[0]) })
}

// planning makes a command review the plan that its words ask for.
func (s *session) planning(cmd *cobra.Command, plan func(*app.Workspace, []string) (*app.Plan, error)) *cobra.Command {
	s.planFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return s.reviewPlanOf(cmd, func(w *app.Workspace) (*app.Plan, error) { return plan(w, args) })
	}
	return cmd
}
