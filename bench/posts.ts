// Usage: npx tsx bench/posts.ts [development | fresh]
// Reads each post of a corpus, and counts how many are read as their labels say. It runs no reproducer.
import { corpusIn, type Grade, gradeOf } from "./posts/score.ts";

const posts = corpusIn(process.argv[2] ?? "development");
const grades: Grade[] = [];
for (const post of posts) {
  const { grade, faults } = await gradeOf(post);
  grades.push(grade);
  if (grade !== "right") console.log(`${grade.padEnd(8)}${post.label}: ${faults.join("; ")}`);
}

const isComplete = (at: number) => posts[at]?.label !== "asks";
for (const [title, own] of [
  ["complete", grades.filter((_, at) => isComplete(at))],
  ["incomplete", grades.filter((_, at) => !isComplete(at))],
] as const) {
  const counts = ["right", "asked", "later", "misread"].map(
    (grade) => `${own.filter((one) => one === grade).length} ${grade}`,
  );
  console.log(`${own.length} ${title} posts: ${counts.join(", ")}`);
}
