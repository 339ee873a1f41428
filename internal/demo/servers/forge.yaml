instructions: >-
  Work with the team's repositories, issues, pull requests and pipelines. Name a repository as owner/name.
  Search before you create an issue, so that the same fault is not filed twice. Read a pull request's diff and
  its latest pipeline before you review or merge it. Lists come in pages of 30 unless you ask for more.
parameters:
  repo: {description: "Repository as owner/name, for example acme/shop."}
  page: {type: integer, description: "Page of results to return, counted from 1."}
  per_page: {type: integer, description: "Results on each page, at most 100. The default is 30."}
  query: {description: "Words to look for. Qualifiers such as author:NAME, label:NAME and is:open narrow the search."}
  state: {description: "Which items to include, or the state to move one to.", enum: [open, closed, all]}
  sort: {description: "Field to order the results by.", enum: [created, updated, comments]}
  since: {description: "Leave out anything older than this time, written in ISO 8601."}
  title: {description: "One line that says what this is about."}
  body: {description: "Text in Markdown. Mention people with @name and other items with #number."}
  labels: {type: array, description: "Names of labels. They replace the current ones and must already exist."}
  assignees: {type: array, description: "User names of the people who take this on."}
  issue_id: {type: integer, description: "Number of the issue within its repository."}
  other_issue_id: {type: integer, description: "Number of the second issue."}
  relation: {description: "How the first issue stands to the second.", enum: [blocks, duplicates, relates]}
  comment_id: {type: integer, description: "Id of the comment, as returned when comments are listed."}
  pull_request_id: {type: integer, description: "Number of the pull request within its repository."}
  head: {description: "Branch that holds the changes."}
  base: {description: "Branch that the changes go into. The default is the repository's default branch."}
  draft: {type: boolean, description: "Whether to hold this back as a draft, which notifies nobody."}
  verdict: {description: "Outcome of the review.", enum: [approve, request_changes, comment]}
  method: {description: "How the commits reach the base branch.", enum: [merge, squash, rebase]}
  path: {description: "Path of a file from the top of the repository, with forward slashes."}
  line: {type: integer, description: "Line of the new version of the file that the comment is about."}
  ref: {description: "Branch, tag or commit hash. The default is the repository's default branch."}
  branch: {description: "Name of the branch, without refs/heads/."}
  content: {description: "The whole new content of the file, as UTF-8 text."}
  message: {description: "Commit message: a short subject, then a blank line and the reason."}
  approvals: {type: integer, description: "Approvals that a pull request needs before it can be merged."}
  pipeline_id: {type: integer, description: "Id of the pipeline."}
  job_id: {type: integer, description: "Id of one job of the pipeline."}
  status: {description: "Keep only runs that stand like this.", enum: [queued, running, passed, failed, cancelled]}
  tail: {type: integer, description: "Return only this many lines from the end. Whole logs can be very long."}
  variables: {type: array, description: "Variables for this run alone, each written as NAME=VALUE."}
  cron: {description: "When to run, as five cron fields in UTC."}
  release_id: {type: integer, description: "Id of the release."}
  tag: {description: "Tag that the release points to. It is created if it does not exist."}
  url: {description: "An https address."}
  label_id: {description: "Name or id of the label."}
  name: {description: "Name to show, unique within the repository."}
  color: {description: "Six hexadecimal digits, without a leading #."}
  milestone_id: {type: integer, description: "Id of the milestone."}
  due: {description: "Last day, written as YYYY-MM-DD."}
  webhook_id: {type: integer, description: "Id of the webhook."}
  events: {type: array, description: "Events that set it off, such as push, issue, pull_request and pipeline."}
  advisory_id: {description: "Id of the advisory, as returned when advisories are listed."}
  severity: {description: "Lowest severity to include.", enum: [low, medium, high, critical]}
  reason: {description: "Why this is done. It is kept in the audit log."}
reads:
  list_issues(repo state? labels? assignees? milestone_id? since? sort? page? per_page?): List the issues of a repository, newest first. Each comes with its labels, assignees and number of comments, but not its text.
  search_issues(query repo? sort? page? per_page?): Search issues by the words of their title, text and comments. Use it before filing a new one.
  get_issue(repo issue_id): Get one issue with its full text, labels, milestone and linked pull requests. Comments are listed separately.
  list_issue_comments(repo issue_id since? page? per_page?): List the comments on an issue, oldest first, with their authors and times.
  list_pull_requests(repo state? head? base? labels? sort? page? per_page?): List the pull requests of a repository with their branches, review state and latest pipeline result.
  get_pull_request(repo pull_request_id): Get one pull request with its description, approvals and whether it can be merged without conflicts.
  get_pull_request_diff(repo pull_request_id path?): Get the changes of a pull request as a unified diff. For a large one, list its files first and ask for one path at a time.
  list_pull_request_files(repo pull_request_id page? per_page?): List the files that a pull request changes, with the lines added and removed in each.
  list_pull_request_comments(repo pull_request_id since? page? per_page?): List the review comments on a pull request, grouped into threads, with the line that each is about.
  list_pipelines(repo ref? status? since? page? per_page?): List the pipelines of a repository, newest first, with what started each one and how long it took.
  get_pipeline(repo pipeline_id): Get one pipeline with its stages, its commit and the share of tests that passed.
  list_pipeline_jobs(repo pipeline_id status?): List the jobs of a pipeline in the order of their stages. Filter by status to find the one that failed.
  get_pipeline_job_log(repo job_id tail?): Get the output of one job as plain text, with colour codes removed and secrets masked.
  list_pipeline_artifacts(repo pipeline_id): List the files that a pipeline kept, with their sizes and the day that each expires.
  list_pipeline_schedules(repo page?): List the schedules that start pipelines, with the time of the next run of each.
  get_file(repo path ref?): Get the content of a file at a branch, tag or commit. Binary files and files over 1 MB come back as a download address.
  list_files(repo path? ref?): List the files and folders below a path, one level deep.
  search_files(query repo? page? per_page?): Search the text of files on the default branch. Each match comes with two lines around it.
  get_file_history(repo path ref? since? page?): Get the commits that changed a file, following it across renames.
  list_branches(repo query? page? per_page?): List the branches of a repository with their last commit and how far each is ahead of the default branch.
  compare_branches(repo base head): Compare two branches and return the commits and files by which they differ.
  list_releases(repo page? per_page?): List the releases of a repository, newest first. Drafts are shown only to people who can push.
  get_release(repo release_id): Get one release with its notes, its assets and how often each was downloaded.
  list_labels(repo page?): List the labels of a repository with their colours and how many open items carry each.
  list_milestones(repo state? page?): List the milestones of a repository with their due dates and the share of their items that are closed.
  get_milestone_burndown(repo milestone_id): Get the number of open items in a milestone for each day since it began.
  list_webhooks(repo): List the webhooks of a repository. Their signing secrets are never returned.
  list_webhook_deliveries(repo webhook_id since? page?): List the recent deliveries of a webhook with the status and duration of each reply.
  list_security_advisories(repo severity? state? page? per_page?): List the known vulnerabilities in the repository's dependencies, the most severe first.
  get_security_advisory(repo advisory_id): Get one advisory with the affected versions, the first fixed version and the files that bring the dependency in.
writes:
  create_issue(repo title body? labels? assignees? milestone_id?): Create an issue. For a fault, give the steps that show it, what you expected and what happened instead.
  update_issue(repo issue_id title? body? state? labels? assignees? milestone_id?): Change an issue, or close or reopen it. Fields that you leave out keep their values.
  add_issue_comment(repo issue_id body): Add a comment to an issue. Everyone who follows the issue is notified.
  link_issues(repo issue_id other_issue_id relation): Record that one issue blocks, duplicates or relates to another. The link shows on both.
  create_pull_request(repo title head base? body? draft? labels? assignees?): Open a pull request from a branch that is already pushed. Write "Closes" and an issue's number in the text to close it on merge.
  update_pull_request(repo pull_request_id title? body? base? state? draft? labels?): Change a pull request, mark it ready or close it without merging. Fields that you leave out keep their values.
  add_pull_request_comment(repo pull_request_id body path? line?): Comment on a pull request as a whole or, given a path and a line, on one line of its diff.
  resolve_pull_request_thread(repo pull_request_id comment_id): Mark a review thread as resolved, which folds it away for other readers.
  review_pull_request(repo pull_request_id verdict body?): Submit a review that approves a pull request, asks for changes or only comments. You cannot approve your own.
  run_pipeline(repo ref variables?): Start a pipeline on a branch or tag and return its id at once, without waiting for it.
  retry_pipeline(repo pipeline_id job_id?): Run the failed jobs of a pipeline again, or only the one that you name.
  create_pipeline_schedule(repo ref cron name variables?): Create a schedule that starts a pipeline at set times, at most once an hour.
  write_file(repo path content message branch): Create or replace one file in a commit of its own. The branch must exist and must not be protected.
  create_branch(repo branch ref?): Create a branch at a commit, a tag or the tip of another branch.
  protect_branch(repo branch approvals?): Refuse direct and forced pushes to a branch, so that changes reach it only through review.
  create_release(repo tag title body? ref? draft?): Create a release. If you give no text, notes are made from the changes merged since the last one.
  upload_release_asset(repo release_id name url): Attach a file to a release by fetching it from an address.
  create_label(repo name color?): Create a label for issues and pull requests.
  update_label(repo label_id name? color?): Rename or recolour a label everywhere that it is used.
  create_milestone(repo title body? due?): Create a milestone to gather the work that is due together.
  update_milestone(repo milestone_id title? body? due? state?): Change a milestone's title, text or due date, or close it.
  create_webhook(repo url events): Create a webhook that posts the chosen events to an address as JSON.
  dismiss_security_advisory(repo advisory_id reason): Dismiss an advisory that does not apply. It returns if its severity is raised.
destroys:
  delete_issue(repo issue_id reason): Delete an issue and its comments for good. Close it instead unless it is spam or holds a secret.
  merge_pull_request(repo pull_request_id method? message?): Merge a pull request into its base branch. It fails while approvals are missing or the latest pipeline has not passed.
  cancel_pipeline(repo pipeline_id): Stop a running pipeline. A job that is deploying is cut off where it stands.
  delete_file(repo path message branch): Delete one file in a commit of its own.
  delete_branch(repo branch): Delete a branch and close the pull requests that come from it.
  delete_release(repo release_id): Delete a release and its assets. The tag stays.
  delete_label(repo label_id): Delete a label and take it off everything that carries it.
  delete_webhook(repo webhook_id): Delete a webhook with the record of its deliveries.
