instructions: >-
  The team's wiki holds design notes, runbooks and decisions. Search it before you ask how something works,
  and cite the page that you used.
parameters:
  query: {description: "Words to look for. Put a phrase in double quotes to match it exactly."}
  limit: {type: integer, description: "Most results to return. The default is 20."}
  space_id: {description: "Key of the space, such as ENG."}
  page_id: {description: "Id of the page, which is the last part of its address."}
  parent_id: {description: "Id of the page to put this one under. The default is the top of the space."}
  version: {type: integer, description: "Version of the page. An edit is refused if a newer one exists."}
  title: {description: "Title, unique within its space."}
  body: {description: "Text in Markdown. Link to another page by writing its title in double square brackets."}
  comment_id: {description: "Id of the comment."}
  quote: {description: "Passage of the page to pin the comment to."}
  attachment_id: {description: "Id of the attachment."}
  filename: {description: "Name of the file, with its extension."}
  data: {description: "Content of the file in base64, at most 10 MB."}
  template_id: {description: "Id of the template to start from."}
  visibility: {description: "Who can read it.", enum: [members, company, public]}
reads:
  search_pages(query space_id? limit?): Search pages by title and text. Each result has the passage that matched best.
  get_page(page_id version?): Get a page as Markdown, with its author, its place in the tree and when it last changed.
  list_page_children(page_id limit?): List the pages directly below a page, in the order of the sidebar.
  get_page_history(page_id limit?): Get the versions of a page with who made each and a summary of the change.
  list_spaces(limit?): List the spaces that you can read, with the home page of each.
  get_space(space_id): Get a space with its owners, its visibility and its most read pages.
  list_comments(page_id limit?): List the comments on a page in threads, open ones first.
  list_attachments(page_id): List the files attached to a page with their types and sizes.
  download_attachment(attachment_id): Download an attachment. Text comes back as it is, anything else in base64.
  list_templates(space_id?): List the templates for new pages, such as a decision record or an incident review.
  get_template(template_id): Get a template with the placeholders that it expects to be filled.
writes:
  create_page(space_id title body? parent_id? template_id?): Create a page, empty or from a template, and publish it.
  update_page(page_id version title? body?): Replace the title or the text of a page. The old version stays in its history.
  move_page(page_id parent_id? space_id?): Move a page with everything below it. Links to it keep working.
  create_space(space_id title visibility?): Create a space with an empty home page and you as its owner.
  add_comment(page_id body quote? comment_id?): Comment on a page or on one passage, or reply to a comment.
  resolve_comment(comment_id): Mark a thread of comments as settled.
  upload_attachment(page_id filename data): Attach a file to a page. A file of the same name gets a new version.
destroys:
  delete_page(page_id): Move a page and everything below it to the bin, which is emptied after 30 days.
  delete_attachment(attachment_id): Delete an attachment with all its versions.
