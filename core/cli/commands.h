/* Each takes the words from its own name on, and returns the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

int command_run(int argc, char **argv);
int command_explore(int argc, char **argv);
int command_send(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_report(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_minimize(int argc, char **argv);
int command_merge(int argc, char **argv);
int command_grammar(int argc, char **argv);
int command_sections(int argc, char **argv);
int command_extract(int argc, char **argv);
int command_generate(int argc, char **argv);
int command_review(int argc, char **argv);
int command_analyze(int argc, char **argv);
int command_campaign(int argc, char **argv);
int command_ablation(int argc, char **argv);
int command_targets(int argc, char **argv);
int command_drivers(int argc, char **argv);
int command_doctor(int argc, char **argv);

#endif
