import { InputError } from "@cubisect/model";
import { Octokit } from "octokit";
import type { BotCommand } from "./bot-command.ts";
import { unlessMissing, unlessRefused } from "./client.ts";
import { withoutCommands } from "./command-lines.ts";
import { CONFIG_PATH } from "./config.ts";

/** The issue or pull request that a command came from, as GitHub's API shows it. */
export class Thread {
  readonly #repo: { owner: string; repo: string };
  readonly #issue: { owner: string; repo: string; issue_number: number };

  constructor(
    readonly botCommand: BotCommand,
    private readonly octokit: Octokit,
    private readonly appId: number,
  ) {
    this.#repo = { owner: botCommand.repository.owner, repo: botCommand.repository.repo };
    this.#issue = { ...this.#repo, issue_number: botCommand.issue.number };
  }

  /** An event's `author_association` would not do: a member of the organization may have no access at all. */
  async senderMayWrite(): Promise<boolean> {
    const reply = await this.octokit.rest.repos
      .getCollaboratorPermissionLevel({ ...this.#repo, username: this.botCommand.sender })
      .catch(unlessMissing);
    return reply?.data.permission === "write" || reply?.data.permission === "admin";
  }

  /** Reads the file from the default branch, so that a pull request cannot set its own. Empty if there is none. */
  async configFile(): Promise<string> {
    const reply = await this.octokit.rest.repos
      .getContent({ ...this.#repo, path: CONFIG_PATH })
      .catch(unlessMissing);
    return reply && "content" in reply.data
      ? new TextDecoder().decode(Buffer.from(reply.data.content, "base64"))
      : "";
  }

  async react(content: "eyes" | "confused"): Promise<void> {
    const { reactions } = this.octokit.rest;
    const { comment } = this.botCommand;
    await (comment
      ? reactions.createForIssueComment({ ...this.#repo, comment_id: comment.id, content })
      : reactions.createForIssue({ ...this.#issue, content })
    ).catch(unlessRefused);
  }

  /**
   * What people had written when the bot was asked, the asker's own comment first. A comment that has been
   * edited since can no longer be read as it stood, and is only counted.
   */
  async posts(): Promise<{ posts: string[]; edited: number }> {
    const { issue, comment, label } = this.botCommand;
    const askedAt = Date.parse(this.botCommand.askedAt);
    const earlier = (comment || label ? await this.#comments() : []).filter(
      ({ id, user, created_at }) =>
        user?.type !== "Bot" && (comment ? id < comment.id : Date.parse(created_at) < askedAt),
    );
    const unchanged = earlier.filter(
      ({ created_at, updated_at }) => updated_at === created_at || Date.parse(updated_at) < askedAt,
    );
    const posts = [comment?.body, `${issue.title}\n\n${issue.body}`, ...unchanged.map(({ body }) => body)];
    return {
      posts: posts.map((post = "") => withoutCommands(post)),
      edited: earlier.length - unchanged.length,
    };
  }

  /** A gist's files. GitHub leaves out the text of a large one, which is then at its address. */
  async gistFiles(gist_id: string): Promise<{ name: string; text?: string; address: string }[]> {
    // An installation's token gives no right to gists on github.com, where anyone may read one without a token.
    const { baseUrl, request } = this.octokit.request.endpoint.DEFAULTS;
    const anyone = new Octokit({
      baseUrl,
      request: { fetch: request?.fetch },
      retry: { enabled: false },
      throttle: { enabled: false },
    });
    const reply =
      (await this.octokit.rest.gists.get({ gist_id }).catch(unlessRefused)) ??
      (await anyone.rest.gists.get({ gist_id }).catch(() => undefined));
    if (!reply) throw new InputError("GitHub does not show it");
    const { files = {}, updated_at } = reply.data;
    if (updated_at && Date.parse(updated_at) > Date.parse(this.botCommand.askedAt))
      throw new InputError("it was changed after the command");
    return Object.entries(files).flatMap(([name, file]) =>
      file ? { name, text: file.truncated ? undefined : file.content, address: String(file.raw_url) } : [],
    );
  }

  /** A pull request's merge base and head. Commits that its base branch has gained since are left out. */
  async commits(): Promise<{ base: string; head: string }> {
    const { issue, askedAt, head: asked } = this.botCommand;
    const { pulls, repos } = this.octokit.rest;
    const { data: pull } = await pulls.get({ ...this.#repo, pull_number: issue.number });
    // A comment's event does not name the head, and the asker has vouched only for the code that they saw.
    const pushedAt = pull.head.repo?.pushed_at;
    if (!asked && pushedAt && Date.parse(pushedAt) >= Date.parse(askedAt)) {
      throw new InputError(
        "This pull request may have been pushed to since you asked. Look at it, and ask again.",
      );
    }
    const head = asked ?? pull.head.sha;
    const basehead = `${pull.base.sha}...${head}`;
    const { data } = await repos.compareCommitsWithBasehead({ ...this.#repo, basehead, per_page: 1 });
    return { base: data.merge_base_commit.sha, head };
  }

  /** The pull request that brought a commit in. `clonedFrom` may be another repository of the same GitHub. */
  async pullRequestOf(
    commit: string,
    clonedFrom?: string,
  ): Promise<{ number: number; url: string } | undefined> {
    const site = `${new URL(this.botCommand.repository.url).origin}/`;
    const path = clonedFrom?.startsWith(site) ? clonedFrom.slice(site.length) : undefined;
    const [owner, repo] = path?.replace(/\.git$/, "").split("/") ?? [];
    const reply = await this.octokit.rest.repos
      .listPullRequestsAssociatedWithCommit({
        ...(owner && repo ? { owner, repo } : this.#repo),
        commit_sha: commit,
      })
      .catch(unlessRefused);
    const pull = reply?.data.find(({ merged_at }) => merged_at) ?? reply?.data[0];
    return pull && { number: pull.number, url: pull.html_url };
  }

  /** Posts a comment, unless the thread has it already. */
  async say(body: string): Promise<void> {
    if (!(await this.#ownComments()).some((comment) => comment.body === body)) await this.#post(body);
  }

  /** Updates the comment that starts with `marker`, or posts it if there is none, and returns its id. */
  async keep(marker: string, text: string, knownId?: number): Promise<number> {
    const body = `${marker}\n${text}`;
    if (knownId && (await this.#edit(knownId, body))) return knownId;
    // An earlier try may have posted the comment and lost GitHub's reply.
    const found = (await this.#ownComments()).find((comment) => comment.body?.startsWith(marker));
    const id = Number(found?.id);
    return found && (found.body === body || (await this.#edit(id, body))) ? id : this.#post(body);
  }

  async #post(body: string): Promise<number> {
    const { data } = await this.octokit.rest.issues.createComment({ ...this.#issue, body });
    return Number(data.id);
  }

  #edit(comment_id: number, body: string): Promise<unknown> {
    return this.octokit.rest.issues.updateComment({ ...this.#repo, comment_id, body }).catch(unlessMissing);
  }

  #comments() {
    return this.octokit.paginate(this.octokit.rest.issues.listComments, { ...this.#issue, per_page: 100 });
  }

  async #ownComments() {
    return (await this.#comments()).filter((comment) => comment.performed_via_github_app?.id === this.appId);
  }
}
