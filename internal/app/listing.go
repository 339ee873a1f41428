package app

import (
	"os"
	"slices"
	"time"

	"mcptrim/config"
	"mcptrim/scopes"
)

// Listing is the servers of a folder with their state in some CLIs.
type Listing struct {
	Dir          string            `json:"dir"`
	Servers      []ListedServer    `json:"servers"`
	CLIs         []ListedCLI       `json:"clis"`
	Instructions []InstructionFile `json:"instructionFiles"`
	Problems     []string          `json:"problems,omitempty"`
	Drift        []string          `json:"drift,omitempty"`
}

// ListedServer is one server of a listing. Its weights are null while they are unknown.
type ListedServer struct {
	Name      string       `json:"name"`
	Status    Status       `json:"status"`
	Undefined bool         `json:"undefined,omitempty"`
	Cause     string       `json:"cause,omitempty"`
	Starts    string       `json:"starts,omitempty"`
	CLIs      []string     `json:"clis"`
	Enabled   bool         `json:"enabled"`
	Unheld    bool         `json:"unheld,omitempty"`
	Bytes     *int         `json:"bytes"`
	Tokens    *int         `json:"tokens"`
	Sent      *config.Sent `json:"sent"`
	ProbedAt  *time.Time   `json:"probedAt,omitempty"`
	Warnings  []string     `json:"warnings,omitempty"`
	Grown     *Growth      `json:"grown,omitempty"`
	// Slim is the level at which the gate serves it to some CLI.
	Slim  scopes.State `json:"slim,omitempty"`
	Tools []ListedTool `json:"tools"`

	// Server has the families, whose indexes hold for Tools too.
	Server *Server `json:"-"`
	// Weight is Sent with its tokens.
	Weight Sent `json:"-"`
}

// Tally adds up some of the server's tools, given as indexes into Tools.
func (s *ListedServer) Tally(tools ...int) (t Tally) {
	for _, i := range tools {
		listed := &s.Tools[i]
		t.add(&s.Server.Tools[i], &State{On: listed.Enabled, Unheld: listed.Unheld, Sent: listed.Weight})
	}
	return t
}

// Total adds up the whole server. If it is on and has no catalog, the tools that nobody can name count as one that is on.
func (s *ListedServer) Total() Tally {
	all := make([]int, len(s.Tools))
	for i := range all {
		all[i] = i
	}
	t := s.Tally(all...)
	t.Unheld, t.Sent = t.Unheld || s.Unheld, s.Weight
	if s.Enabled && s.Server.Catalog == nil {
		t.Tools, t.ToolsOn = t.Tools+1, t.ToolsOn+1
	}
	t.On = t.ToolsOn > 0 || s.Enabled && t.Tools == 0
	return t
}

// ListedTool is one tool of a listing. It is enabled if any of the CLIs sends it, and Sent is for the one that sends most.
type ListedTool struct {
	Name    string       `json:"name"`
	Family  string       `json:"family"`
	Bytes   *int         `json:"bytes"`
	Tokens  *int         `json:"tokens"`
	Enabled bool         `json:"enabled"`
	Unheld  bool         `json:"unheld,omitempty"`
	Sent    *config.Sent `json:"sent"`
	// Weight is Sent with its tokens.
	Weight Sent `json:"-"`
}

// ListedCLI is one CLI's total.
type ListedCLI struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	Sent
	CarriedBytes int      `json:"carriedBytes,omitempty"`
	ToolsOn      int      `json:"tools"`
	Unweighed    int      `json:"unweighedServers,omitempty"`
	WindowTokens int      `json:"windowTokens"`
	Notes        []string `json:"notes,omitempty"`
}

// InstructionFile is a file, such as AGENTS.md, that CLIs send with every request.
type InstructionFile struct {
	Path string   `json:"path"`
	CLIs []string `json:"clis"`
	Weight
}

// List reports on the CLI of a name, or with "", on all that have servers here. Servers may narrow it to some of them.
func (w *Workspace) List(cli, agent string, servers ...string) (*Listing, error) {
	if err := w.checkServers(servers); err != nil {
		return nil, err
	}
	clis, err := w.Chosen(cli, agent)
	if err != nil {
		return nil, err
	}
	sheets := w.Sheets(clis, agent, nil)
	listing := &Listing{Dir: w.Place.Dir, Servers: []ListedServer{}, CLIs: []ListedCLI{}, Drift: w.Drift(sheets)}
	for i, server := range w.Servers {
		if len(servers) > 0 && !slices.Contains(servers, server.Name) {
			continue
		}
		if listed := listServer(server, i, sheets); len(listed.CLIs) > 0 {
			listing.Servers = append(listing.Servers, listed)
		}
	}
	for _, sheet := range sheets {
		listing.CLIs = append(listing.CLIs, ListedCLI{
			Name: sheet.CLI.Name, Title: sheet.CLI.Title, Sent: sheet.Sent, CarriedBytes: sheet.CarriedBytes,
			ToolsOn: sheet.toolsOn(), Unweighed: sheet.Unweighed, WindowTokens: sheet.CLI.WindowTokens, Notes: sheet.Notes,
		})
	}
	for _, problem := range w.Problems {
		listing.Problems = append(listing.Problems, w.app.Describe(problem))
	}
	if cli == "" {
		clis = w.InUse()
	}
	listing.Instructions = w.InstructionFiles(clis)
	return listing, nil
}

func listServer(server *Server, index int, sheets []*Sheet) ListedServer {
	listed := ListedServer{
		Name: server.Name, Status: server.Status, Undefined: server.Status == Undefined, Cause: server.Cause, Starts: server.Display(),
		Grown: server.Growth(), Server: server, Tools: make([]ListedTool, len(server.Tools)),
	}
	var heaviest Sent
	for _, sheet := range sheets {
		state := &sheet.Servers[index]
		if state.Entry == nil {
			continue
		}
		listed.CLIs, heaviest = append(listed.CLIs, sheet.CLI.Name), heavier(heaviest, state.Sent)
		listed.Enabled, listed.Unheld = listed.Enabled || state.On, listed.Unheld || state.Unheld
		if state.Slimmed() {
			listed.Slim = state.Slim
		}
		for i, tool := range state.Tools {
			t := &listed.Tools[i]
			t.Enabled, t.Unheld, t.Weight = t.Enabled || tool.On, t.Unheld || tool.Unheld, heavier(t.Weight, tool.Sent)
		}
	}
	for i := range server.Tools {
		tool, t := &server.Tools[i], &listed.Tools[i]
		if t.Name, t.Family = tool.Name, tool.Family; server.Catalog != nil {
			t.Bytes, t.Tokens, t.Sent = new(tool.Bytes()), &tool.Tokens, t.Weight.inBytes()
		}
	}
	if catalog := server.Catalog; catalog != nil {
		listed.Bytes, listed.Tokens, listed.Sent = new(catalog.Bytes()), new(catalog.Tokens()), heaviest.inBytes()
		listed.ProbedAt, listed.Warnings, listed.Weight = &catalog.ProbedAt, catalog.Warnings, heaviest
	}
	return listed
}

// InstructionFiles returns the start-up files that the CLIs load here. Their tokens are estimated from their size.
func (w *Workspace) InstructionFiles(clis []*CLI) []InstructionFile {
	files := []InstructionFile{}
	for _, cli := range clis {
		find := cli.reader.Setup().Instructions
		if find == nil {
			continue
		}
		for _, path := range find() {
			i := slices.IndexFunc(files, func(file InstructionFile) bool { return file.Path == path })
			if info, err := os.Stat(path); i < 0 && err == nil && info.Mode().IsRegular() {
				files = append(files, InstructionFile{path, []string{cli.Name}, proseWeight(int(info.Size()))})
			} else if i >= 0 && !slices.Contains(files[i].CLIs, cli.Name) {
				files[i].CLIs = append(files[i].CLIs, cli.Name)
			}
		}
	}
	return files
}
